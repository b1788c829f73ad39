import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { everyCommand } from '../../scripts/generators/every-command.mjs'
import { checkCommand } from './examples/check-command.js'
import { readManual } from './examples/read-manual.js'

const manual = readManual()
const commands = await everyCommand()

test.each(manual)('every relative link in $page leads to a file, and to a heading there', ({ page, links }) => {
  const broken = links.filter((link) => {
    if (/^\w+:/.test(link)) return false
    const [path, anchor] = link.split('#')
    const file = path ? join(dirname(page), path) : page
    return anchor ? !manual.find((each) => each.page === file)?.anchors.includes(anchor) : !existsSync(file)
  })
  expect(broken).toEqual([])
})

test('the README links to every page', () => {
  const [readme, ...pages] = manual
  expect(pages.map(({ page }) => page).filter((page) => !readme?.links.includes(page))).toEqual([])
})

test.each(manual)('the commands, flags and scripts that $page mentions exist', async ({ spans }) => {
  const unknown = spans.filter((span) => {
    const name = /^bide ([a-z][\w-]*)/.exec(span)?.[1]
    if (!name) return false
    const family = commands.filter(({ path }) => path === 'bide' || path.split(' ')[1] === name)
    const known = ['--help', ...family.flatMap(({ command }) => command.options.map(({ long }) => long))]
    const flags = span.split(' -- ')[0]?.match(/(?<= )--[\w-]+/g) ?? []
    return family.length === 1 || flags.some((flag) => !known.includes(flag))
  })
  expect(unknown).toEqual([])
  for (const span of spans)
    if (/^npm run (?:bench|generate|[a-z]+:)/.test(span) && !/[A-Z]/.test(span)) await checkCommand(span.split(' '))
})
