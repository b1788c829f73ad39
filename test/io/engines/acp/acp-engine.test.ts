import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { EngineLaunch } from '../../../../src/actors/contract/engine.js'
import { acpEngine } from '../../../../src/io/engines/acp/acp-engine.js'
import { geminiEngine } from '../../../../src/io/engines/acp/gemini-engine.js'
import { opencodeEngine } from '../../../../src/io/engines/acp/opencode-engine.js'
import { baselineAcpCommand } from '../../../support/baseline-acp-command.js'
import { driveEngine, type DrivenEngine } from '../../../support/drive-engine.js'
import { engineSandbox } from '../../../support/engine-sandbox.js'
import { INSTRUCTIONS, withTools } from './with-tools.js'

const start = (launch: Parameters<typeof driveEngine>[2] = {}, sandbox = engineSandbox()): Promise<DrivenEngine> =>
  driveEngine(acpEngine(), sandbox, { command: baselineAcpCommand(), ...launch })

async function reply(agent: DrivenEngine, text: string): Promise<string | undefined> {
  await agent.process.send({ id: `m${agent.events.length}`, text })
  await agent.next('turn.ended')
  return agent.all('text').at(-1)?.text
}

test('a baseline agent answers in whole messages, and is never parked', async () => {
  const agent = await start()
  await reply(agent, 'say Looking now.\nrun true\nsay All done.')
  expect(agent.events.filter(({ type }) => type !== 'activity')).toMatchObject([
    { type: 'process.started' },
    { type: 'ready', capabilities: { resume: false, cost: false } },
    { type: 'message.read' },
    { type: 'text', text: 'Looking now.' },
    { type: 'tool.started', command: 'true' },
    { type: 'tool.ended', failed: false },
    { type: 'text', text: 'All done.' },
    { type: 'turn.ended' },
  ])
})

test('the standing instructions follow the first message, once a conversation', async () => {
  const sandbox = engineSandbox()
  const launch = { ...withTools, command: baselineAcpCommand('--load') }
  const blocks = async (agent: DrivenEngine): Promise<unknown> => JSON.parse((await reply(agent, 'prompt')) ?? '')
  const first = await start(launch, sandbox)
  expect(await blocks(first)).toMatchObject([{ text: 'prompt' }, { text: expect.stringContaining(INSTRUCTIONS) }])
  expect(await blocks(first)).toHaveLength(1)
  await first.process.close()
  expect(
    await blocks(await start({ ...launch, conversationId: 'c', previous: first.checkpoint }, sandbox)),
  ).toHaveLength(1)
  const lost = await start({ ...launch, conversationId: 'forgotten', previous: first.checkpoint }, sandbox)
  expect(await blocks(lost)).toHaveLength(2)
})

test('the history that a load replays is no new activity', async () => {
  const agent = await start({ command: baselineAcpCommand('--load'), conversationId: 'earlier' })
  expect(await agent.next('ready')).toMatchObject({ conversationId: 'earlier', capabilities: { resume: true } })
  await reply(agent, 'say New.')
  expect(agent.all('text')).toEqual([{ type: 'text', text: 'New.' }])
})

test.for([
  { why: 'it cannot load one', command: baselineAcpCommand() },
  { why: 'No such session', command: baselineAcpCommand('--load') },
])('the user is told of a lost conversation: $why', async ({ why, command }) => {
  const agent = await start({ command, conversationId: 'forgotten' })
  expect(await reply(agent, 'say Fresh.')).toBe('Fresh.')
  expect(agent.all('notice')).toEqual([{ type: 'notice', card: true, text: expect.stringContaining(why) }])
  expect(agent.all('ready')[0]?.conversationId).not.toBe('forgotten')
})

test('a permission that was asked before a restart is answered after it', async () => {
  const sandbox = engineSandbox()
  const before = await start({}, sandbox)
  await before.process.send({ id: 'm1', text: 'ask touch made\nsay Made it.' })
  const { request } = await before.next('request.opened')
  expect(request.text).toBe('touch made')
  before.process.detach()
  const after = await start({ attachTo: before.checkpoint }, sandbox)
  await after.process.answer(request, { allowed: true })
  await after.process.answer(request, { allowed: false })
  await after.next('turn.ended')
  expect(after.all('text')).toEqual([{ type: 'text', text: 'Made it.' }])
  expect(existsSync(join(sandbox.cwd, 'made'))).toBe(true)
})

test('a turn that ended while Bide was down is reported whole', async () => {
  const sandbox = engineSandbox()
  const before = await start({}, sandbox)
  await before.process.send({ id: 'm1', text: 'say Half, \nuntil go\nsay and half.' })
  await before.next('message.read')
  before.process.detach()
  writeFileSync(join(sandbox.cwd, 'go'), '')
  const after = await start({ attachTo: before.checkpoint }, sandbox)
  await after.next('turn.ended')
  expect(after.all('text')).toEqual([{ type: 'text', text: 'Half, and half.' }])
})

test('a cancel withdraws the open request, and the next turn runs', async () => {
  const agent = await start()
  await agent.process.send({ id: 'm1', text: 'ask touch never' })
  const { request } = await agent.next('request.opened')
  await agent.process.interrupt()
  expect(await agent.next('turn.ended')).toMatchObject({ interrupted: true })
  expect(agent.all('request.closed')).toMatchObject([{ id: request.id }])
  expect(await reply(agent, 'say Next.')).toBe('Next.')
})

test('a method that Bide does not offer is refused, and noise is kept', async () => {
  const agent = await start()
  const script = 'raw Starting up...\nupdate {"sessionUpdate":"novelty"}\nrequest terminal/create'
  expect(JSON.parse((await reply(agent, script)) ?? '')).toMatchObject({ error: { code: -32601 } })
  expect(
    agent
      .all('unknown')
      .map(({ raw }) => raw)
      .join(),
  ).toMatch(/Starting up.*novelty/)
})

test('what an agent wrote before it died is not lost', async () => {
  const agent = await start()
  await agent.process.send({ id: 'm1', text: 'say Shall I go on?\nexit 3' })
  expect((await agent.next('process.exited')).message).toContain('code 3')
  expect(agent.all('text')).toEqual([{ type: 'text', text: 'Shall I go on?' }])
})

test.for([
  { kind: 'auth', cure: /Log in/, command: baselineAcpCommand('--locked') },
  { kind: 'missing', cure: /--command/, command: undefined },
  { kind: 'other', cure: /Method not found.*its command/, command: ['cat'] },
])('a start that cannot work fails as $kind', async ({ kind, cure, command }) => {
  const agent = await start({ command })
  expect((await agent.next('process.exited')).failure).toEqual({ kind, message: expect.stringMatching(cure) })
})

test.for([
  { engine: geminiEngine(), version: '0.72.0', resume: ['--resume', 'c1'] },
  { engine: opencodeEngine(), version: '1.19.5', resume: ['--session', 'c1'] },
])('$engine.name is found, checked and opened in a terminal', async ({ engine, version, resume }) => {
  const [{ env, cwd }, bare] = [engineSandbox(engine.name), engineSandbox()]
  expect([engine.isInstalled?.(env), engine.isInstalled?.(bare.env)]).toEqual([true, false])
  expect(await engine.check?.(env)).toEqual({ installed: true, version })
  expect(await engine.check?.(bare.env)).toEqual({ installed: false, problem: expect.stringContaining('npm install') })
  const launch: EngineLaunch = { sessionId: 's', cwd, env, args: ['--own'], instructions: '', folder: cwd }
  expect(engine.terminalCommand?.({ ...launch, conversationId: 'c1', model: 'm' })).toEqual(
    [engine.name, resume, '--model', 'm', '--own'].flat(),
  )
})
