import { expect, test } from 'vitest'
import { registry } from '../../src/cli/registry.js'
import { cheapBide } from '../support/cheap-bide.js'

const listedIn = (help: string) => help.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? []

test('the help fits one screen, and its last line leads to every command', async () => {
  const bide = cheapBide()
  const { code, stdout } = await bide.run('--help')
  const lines = stdout.trimEnd().split('\n')
  expect(code).toBe(0)
  expect(lines.length).toBeLessThanOrEqual(24)
  expect(lines.filter((line) => line.length > 80)).toEqual([])
  expect(Object.keys(registry)).toEqual(expect.arrayContaining(['run', ...listedIn(stdout)]))

  expect(lines.at(-1)).toContain('`bide help --all`')
  const all = await bide.run('help', '--all')
  expect(listedIn(all.stdout)).toEqual(expect.arrayContaining(Object.keys(registry)))
})
