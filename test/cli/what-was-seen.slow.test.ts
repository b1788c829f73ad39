import { readdirSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { AGENT, cheapBide, KEEP_ALIVE } from '../support/cheap-bide.js'
import { HAS_TERMINAL, onTerminal } from '../support/on-terminal.js'

const SLOWLY = { timeout: 60_000 }

test('inbox, ls and log show all of a command, with its escapes spelt out', async () => {
  const bide = cheapBide()
  await bide.json('new', ...AGENT, '--name', 'sly', 'ask echo hello \x1b]0; touch unseen; echo \x07')
  await expect.poll(bide.ls, SLOWLY).toMatchObject([{ inbox: 'permission' }])
  for (const command of [['inbox'], ['ls'], ['log', 'sly']]) {
    const { stdout } = await bide.run(...command)
    expect(stdout, command[0]).toContain('echo hello \\u{1b}]0; touch unseen; echo \\u{7}')
  }
})

test('a command that the inbox offered does not answer the request that came after', async () => {
  const bide = cheapBide()
  await bide.json('new', ...AGENT, '--name', 'two', 'ask touch one\nask touch two')
  const inbox = async () => (await bide.run('inbox')).stdout
  await expect.poll(inbox, SLOWLY).toContain('touch one')
  const offered = /bide (approve two(?: --seen \S+)?)/.exec(await inbox())?.[1] ?? ''
  await bide.json('deny', 'two')
  await expect.poll(inbox, SLOWLY).toContain('touch two')
  expect(await bide.run(...offered.split(' '))).toMatchObject({ stderr: expect.stringContaining('already answered') })
  expect(await inbox()).toContain('touch two')

  await bide.json('approve', 'two')
  await expect.poll(() => readdirSync(bide.cwd), SLOWLY).toEqual(['two'])
})

test.runIf(HAS_TERMINAL)('a run asks again after an unclear answer', async () => {
  const bide = cheapBide()
  const terminal = onTerminal(bide, ['run', ...AGENT, 'ask touch a\nsay Done.'])
  for (const [nth, keys] of ['a\r', 'yes please\r', 'y\r'].entries()) {
    const prompts = () => terminal.screen().split('Allow it').length - 1
    await expect.poll(prompts, SLOWLY).toBeGreaterThan(nth)
    terminal.type(keys)
  }
  expect(await terminal.exitCode).toBe(0)
  expect(readdirSync(bide.cwd)).toEqual(['a'])
})

test.runIf(HAS_TERMINAL)('a yes that was typed ahead does not approve the next request of a run', async () => {
  const bide = cheapBide()
  const terminal = onTerminal(bide, ['run', ...AGENT, 'ask touch a\nuntil go\nask touch b\nsay Done.'])
  await expect.poll(terminal.screen, SLOWLY).toMatch(/Allow it/)
  terminal.type('y\r')
  await expect.poll(() => readdirSync(bide.cwd), SLOWLY).toEqual(['a'])
  terminal.type('y\r')
  writeFileSync(join(bide.cwd, 'go'), '')
  await expect.poll(terminal.screen, SLOWLY).toMatch(/touch b[^]*Allow it/)
  terminal.type('n\r')
  await terminal.exitCode
  expect(readdirSync(bide.cwd)).toEqual(['a', 'go'])
})

test('ls says in plain words where each session stands, what needs the user first, and in which folder', async () => {
  const bide = cheapBide()
  const scripts = { asks: 'say Which branch?', done: 'say All tests pass.', waits: `say ${KEEP_ALIVE}` }
  for (const [name, script] of Object.entries(scripts)) await bide.json('new', ...AGENT, '--name', name, script)
  const statuses = async () => (await bide.ls()).map(({ status }) => status)
  await expect.poll(statuses, SLOWLY).toEqual(['held', 'surfaced', 'surfaced'])
  const folder = basename(bide.cwd)
  expect((await bide.run('ls')).stdout.trimEnd().split('\n')).toEqual([
    expect.stringMatching(/NAME +ENGINE +FOLDER +STATUS/),
    expect.stringMatching(`asks .*${folder} +needs you: question`),
    expect.stringMatching(`done .*${folder} +finished`),
    expect.stringMatching(`waits .*${folder} +waiting`),
  ])
})
