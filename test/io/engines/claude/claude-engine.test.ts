import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { expect, test, vi } from 'vitest'
import type { EngineLaunch } from '../../../../src/actors/contract/engine.js'
import { claudeEngine } from '../../../../src/io/engines/claude/claude-engine.js'
import { claudeSandbox } from '../../../support/claude-sandbox.js'
import { driveEngine, type DrivenEngine } from '../../../support/drive-engine.js'
import { gate, inOrder, type Script } from '../../../support/model-mock.js'

const SERVER = { command: 'node', args: [fileURLToPath(new URL('fixtures/mcp-server.mjs', import.meta.url))] }
const toolServer = { name: 'bide', ...SERVER, env: { SECRET: 'hunter2' }, tools: ['wait', 'ask'] }

async function start(script: Script, launch: Partial<EngineLaunch> = {}, env: Record<string, string> = {}) {
  const sandbox = await claudeSandbox(script)
  Object.assign(sandbox.env, env)
  const claude = await driveEngine(claudeEngine(), sandbox, launch)
  await claude.process.send({ id: 'm1', text: 'Go' })
  return { ...sandbox, sandbox, claude }
}

test("Bide's instructions and tools add to the user's own, and its credential stays out of the arguments", async () => {
  const mine = JSON.stringify({ mcpServers: { mine: { ...SERVER, env: { SECRET: 'mine' } } } })
  const args = ['--append-system-prompt', 'Speak French.', '--mcp-config', mine, '--allowedTools', 'mcp__mine__wait']
  const { claude, model } = await start(
    inOrder({ mcp: 'wait', input: { ms: 1300 } }, { mcp: 'wait', server: 'mine' }, { say: 'Fini.' }),
    { instructions: 'Never poll.', args, toolServer, model: 'claude-sonnet-4-5' },
    // Bide's own server must outlast the limits that hold for the user's.
    { MCP_TOOL_TIMEOUT: '1000', CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: '1000' },
  )
  expect((await claude.next('turn.ended')).text).toBe('Fini.')
  expect(model.calls[0]?.system).toContain('Speak French.\n\nNever poll.')
  expect(model.calls[0]?.body).toMatchObject({ model: 'claude-sonnet-4-5' })
  expect(claude.all('tool.ended')[0]?.output).toBe('waited with hunter2')
  expect(claude.all('request.opened')).toEqual([])
  expect(claude.all('unknown')).toEqual([])
  const { pid } = await claude.next('process.started')
  const argv = execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' })
  expect(argv).toContain('mcp.json')
  expect(argv).not.toContain('hunter2')
})

test("a question from one of the user's MCP servers is asked, and its answer typed", async () => {
  const { claude } = await start(inOrder({ mcp: 'ask' }, { say: 'Scaled.' }), { toolServer })
  const { request } = await claude.next('request.opened')
  const text = 'bide: Scale up\n\nHow many replicas? (optional)'
  expect(request).toMatchObject({ kind: 'question', questions: [{ id: 'replicas', text }] })
  await claude.process.answer(request, { allowed: true, answers: { replicas: '3' } })
  expect((await claude.next('tool.ended')).output).toContain('"content":{"replicas":3}')
})

test('a message written during the last answer gets its receipt in the next turn', async () => {
  const slow = gate()
  const { claude, model } = await start(inOrder(slow.hold({ say: 'One.' }), { say: 'Two.' }))
  await model.called(() => true)
  await claude.process.send({ id: 'm2', text: 'And another thing' })
  slow.release()
  await claude.next('turn.ended')
  await claude.next('turn.ended')
  const order = claude.events.filter(({ type }) => /^(turn|message)\./.test(type))
  expect(order).toEqual([
    { type: 'turn.started' },
    { type: 'message.read', id: 'm1' },
    { type: 'turn.ended', text: 'One.' },
    { type: 'turn.started' },
    { type: 'message.read', id: 'm2' },
    { type: 'turn.ended', text: 'Two.' },
  ])
})

test('a resume counts only new cost, and the jobs that the last process left start no turn', async () => {
  const { claude, sandbox } = await start(inOrder({ shell: 'sleep 600', background: true }, { say: 'On it.' }), {
    args: ['--session-id', '7b0c3f0e-52a1-4c8e-9d55-0a4f6f1c2b3d'],
  })
  await claude.next('turn.ended')
  await claude.process.close()
  const { conversationId } = claude.all('ready').at(-1)!
  const resumed = await driveEngine(claudeEngine(), sandbox, {
    args: claude.launch.args,
    conversationId,
    previous: claude.checkpoint,
  })
  await resumed.process.send({ id: 'm2', text: 'Well?' })
  expect((await resumed.next('turn.ended')).text).toBe('On it.')
  expect(resumed.all('turn.started')).toHaveLength(1)
  // Part of the cost is told during a turn, and the tokens only at its end.
  const spent = (agent: DrivenEngine) => agent.all('usage').reduce((sum, { costUsd = 0 }) => sum + costUsd, 0)
  expect(claude.all('usage').flatMap(({ tokens }) => tokens ?? [])).toEqual([2200])
  expect(resumed.all('usage').flatMap(({ tokens }) => tokens ?? [])).toEqual([1100])
  expect(spent(resumed)).toBeCloseTo(spent(claude) / 2, 6)
})

test('a conversation that is gone is reported once, and the next message begins a new one', async () => {
  const conversationId = '00000000-0000-4000-8000-000000000000'
  const { claude, sandbox } = await start(inOrder({ say: 'Hello.' }), { conversationId })
  expect((await claude.next('process.exited')).failure?.message).toContain('no longer has the conversation')
  const fresh = await driveEngine(claudeEngine(), sandbox, { conversationId, previous: claude.checkpoint })
  await fresh.process.send({ id: 'm2', text: 'Go' })
  expect((await fresh.next('turn.ended')).text).toBe('Hello.')
  expect(fresh.all('ready').at(-1)?.conversationId).toMatch(/^(?!0{8})[\da-f-]{36}$/)
})

test('a large message that a restart cuts in two is finished, and the process lives', async () => {
  const { claude, sandbox, model } = await start(inOrder({ say: 'Yes.' }))
  await claude.next('turn.ended')
  const { pid } = await claude.next('process.started')
  const text = 'word '.repeat(60_000)
  process.kill(pid, 'SIGSTOP')
  const sending = claude.process.send({ id: 'm2', text })
  const outbox = expect.arrayContaining([expect.stringContaining(text)])
  await vi.waitFor(() => expect(claude.checkpoint).toMatchObject({ outbox }), { timeout: 60_000 })
  claude.process.detach()
  await sending
  process.kill(pid, 'SIGCONT')
  const again = await driveEngine(claudeEngine(), sandbox, { attachTo: claude.checkpoint })
  await again.next('turn.ended')
  expect(model.calls.at(-1)?.news.includes(text.trim())).toBe(true)
})

test('a cancel straight after the first message ends the turn, and the process goes on', async () => {
  const { claude } = await start(({ news }) => (news.includes('Again') ? { say: 'Back.' } : new Promise(() => {})))
  await claude.process.interrupt()
  expect(await claude.next('turn.ended')).toEqual({ type: 'turn.ended', interrupted: true })
  await claude.process.send({ id: 'm2', text: 'Again' })
  expect((await claude.next('turn.ended')).text).toBe('Back.')
})

test('a flag that the CLI does not know is a failure with its words', async () => {
  const { claude } = await start(inOrder({ say: 'Never.' }), { args: ['--no-such-flag'] })
  expect((await claude.next('process.exited')).failure?.message).toContain("unknown option '--no-such-flag'")
})

test('check tells the version and the login, and calls no model', async () => {
  const { env, model } = await claudeSandbox(inOrder({ say: 'Never.' }))
  const { ANTHROPIC_API_KEY: _key, ...loggedOut } = env
  const engine = claudeEngine()
  expect(await engine.check?.(env)).toEqual({ installed: true, version: expect.stringMatching(/^\d/), loggedIn: true })
  expect(await engine.check?.(loggedOut)).toMatchObject({ loggedIn: false, problem: expect.stringContaining('login') })
  expect(await engine.check?.({ PATH: '' })).toMatchObject({ installed: false })
  expect([engine.isInstalled?.(env), engine.isInstalled?.({ PATH: '' })]).toEqual([true, false])
  expect(model.calls).toEqual([])
})

test("the terminal command resumes Bide's conversation, not the one that the user began from", () => {
  const launch = { sessionId: 's', cwd: '/', env: {}, instructions: '', folder: '/', conversationId: 'new' }
  const args = ['-r', 'old', '--fork-session', '--add-dir', '../lib', '--session-id=x']
  expect(claudeEngine().terminalCommand?.({ ...launch, args })).toEqual([
    'claude',
    '--add-dir',
    '../lib',
    '--resume',
    'new',
  ])
})
