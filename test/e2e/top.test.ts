import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { eventually } from '../support/eventually.js'
import { topInTmux } from '../support/top-in-tmux.js'

test('top shows what arrives, approves it once it is read, and leaves the terminal as it was', async () => {
  const bide = cheapBide()
  const top = await topInTmux(bide)
  await top.shows('Nothing needs you')
  await bide.json('new', ...AGENT, '--name', 'deploy', 'ask touch shipped\nsay It is shipped.')
  await top.read('touch shipped', 'A')
  expect(top.screen()).toMatch(/deploy +needs you: permission/)
  top.press('A')
  await top.shows(/deploy +finished/)
  expect(readdirSync(bide.cwd)).toEqual(['shipped'])

  top.press('q')
  await top.shows(/earlier 59\nStarted the daemon.*\nended with 0, modes kept/)
  await eventually(async () => expect(await bide.ls()).toMatchObject([{ inbox: 'finished' }]))
})

test('off a terminal, top is refused and names what a script can use', async () => {
  expect(await cheapBide().run('top')).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/ls --json/),
  })
})
