import { expect, test } from 'vitest'
import type { EngineEvent } from '../../../src/actors/contract/engine.js'
import { type EndedCall, LoopFinder } from '../../../src/detect/find-loop.js'
import { watchRig } from './watch-rig.js'

const tool = (name: string, input: string, output?: string, failed = false): EndedCall => ({
  name,
  input,
  isShell: name === 'Bash',
  failed,
  output,
})
const shell = (command: string, output = '') => tool('Bash', command, output)
const SEARCHES = [shell('grep -r a .'), shell('grep -r b .', 'b.ts')]

test.for<[string, (round: number) => EndedCall[], number[]]>([
  ['one call', () => [shell('ls')], [5]],
  ['two searches', () => SEARCHES, [10]],
  ['a test whose timing differs', (round) => [shell('npm test', `1 failed in ${round}.5s`)], [5]],
  ['an edit that fails', () => [tool('Edit', 'a.ts', 'Not found.', true), tool('Read', 'a.ts', 'a')], [10]],
  ['a call that never ran', () => [tool('Edit', 'a.ts', '<tool_use_error>Sibling tool call errored', true)], []],
  ['a test after each edit', () => [tool('Edit', 'a.ts', 'Done.'), shell('npm test', '1 failed')], []],
  ['a test after each edit by the shell', (round) => [shell(`sed -i ${round}d a.ts`), shell('npm test')], []],
  ['a poll that sees progress', (round) => [shell('sleep 5'), shell('tail -1 log', `${round} %`)], []],
  ['a look after each wait', () => [tool('mcp__bide__wait', 'CI', 'Elapsed.'), shell('gh run list')], []],
  ['a call whose result is not known', () => [tool('mcp__db__next', 'page')], []],
])('the calls at which 12 rounds of %s are a loop', ([, round, expected]) => {
  const finder = new LoopFinder()
  const calls = Array.from({ length: 12 }, (_, at) => round(at)).flat()
  expect(calls.flatMap((call, at) => (finder.note(call) ? at + 1 : []))).toEqual(expected)
})

let made = 0
const rounds = (count: number, calls: EndedCall[]): EngineEvent[] =>
  Array.from({ length: count }, () => calls)
    .flat()
    .flatMap(({ name, input, output }) => {
      const id = `call-${++made}`
      return [
        { type: 'tool.started', id, name, summary: input, command: input },
        { type: 'tool.ended', id, output },
      ]
    })

test('a loop gets one card and the agent one notice, nothing is stopped, and a message clears the card', async () => {
  const { rig, start } = await watchRig()
  const agent = await start()
  expect((await agent.emit(...rounds(4, SEARCHES))).cards).toEqual([])
  const view = await agent.emit(...rounds(1, SEARCHES))
  expect(view).toMatchObject({ status: 'running', cards: [{ kind: 'loop', text: expect.stringContaining('-r b') }] })
  await rig.restart()
  await agent.emit(...rounds(6, SEARCHES.toReversed()))
  await agent.reply('I found nothing.')
  expect(agent.heard().slice(1)).toEqual([expect.stringMatching(/5 times over.*Try another way/)])
  expect(rig.notified.filter(({ about }) => about === 'loop')).toHaveLength(1)
  expect((await agent.send('Look in lib.')).cards).toEqual([])
})

test('an agent that polls is pointed to wait, and rounds in separate turns are no loop', async () => {
  const { start } = await watchRig()
  const agent = await start()
  const poll = [shell('sleep 30; gh pr checks', 'pending')]
  await agent.emit(...rounds(4, poll))
  await agent.reply('I pushed it.')
  await agent.send('Look again.')
  expect((await agent.emit(...rounds(4, poll))).cards).toEqual([])
  await agent.emit(...rounds(1, poll))
  await agent.reply('I gave up.')
  expect(agent.heard().at(-1)).toContain("Do not poll: make one call of Bide's `wait` tool")
})

test('an attached session, whose results Bide never sees, gets no card', async () => {
  const { rig, sandbox } = await watchRig()
  const session = await rig.core.createAttached({ engine: 'scripted', cwd: sandbox.cwd, conversationId: 'c' })
  await rig.core.report(session, [{ type: 'user.typed', text: 'Go.' }, ...rounds(6, [tool('Bash', 'make next')])])
  await rig.bide.settled()
  expect(await rig.bide.get({ session })).toMatchObject({ status: 'running', cards: [] })
})
