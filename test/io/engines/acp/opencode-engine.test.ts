import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { opencodeEngine } from '../../../../src/io/engines/acp/opencode-engine.js'
import { checkpointSchema } from '../../../../src/io/engines/process/conversation.js'
import { runFiles } from '../../../../src/io/engines/process/run-files.js'
import { driveEngine, type DrivenEngine } from '../../../support/drive-engine.js'
import { gate, inOrder, type Script } from '../../../support/model-mock.js'
import { opencodeSandbox } from '../../../support/opencode-sandbox.js'
import { INSTRUCTIONS, withTools } from './with-tools.js'

const spent = (agent: DrivenEngine): number => agent.all('usage').reduce((sum, { costUsd = 0 }) => sum + costUsd, 0)

test('OpenCode keeps its config, and each of its habits is translated', async () => {
  let script: Script = inOrder(
    { mcp: 'wait' },
    { shell: 'echo no; exit 3' },
    { tool: 'write', input: { filePath: 'note.txt', content: 'written' } },
    { say: 'Done.' },
  )
  const sandbox = await opencodeSandbox((call) => script(call), { permission: { '*': 'ask' } })
  const { cwd, model } = sandbox
  writeFileSync(join(cwd, 'AGENTS.md'), 'The project speaks of otters.')
  const agent = await driveEngine(opencodeEngine(), sandbox, withTools)
  const allowNext = async (): Promise<string> => {
    const { request } = await agent.next('request.opened')
    await agent.process.answer(request, { allowed: true })
    return request.text
  }

  // Only Bide's own tool runs unasked, and a failing command is not `completed`.
  await agent.process.send({ id: 'm1', text: 'Begin.' })
  expect(await allowNext()).toBe('echo no; exit 3')
  expect(await allowNext()).toMatch(/note\.txt\n@@ -0,0 \+1,1 @@\n\+written\n/)
  await agent.next('turn.ended')
  expect(agent.all('tool.ended')).toMatchObject([{ output: 'wait was called' }, { failed: true }, { failed: false }])
  expect(agent.all('tool.started').flatMap(({ command }) => command ?? [])).toEqual(['echo no; exit 3'])
  expect(readFileSync(join(cwd, 'note.txt'), 'utf8')).toBe('written')
  expect(model.calls[0]).toMatchObject({ system: expect.stringContaining('otters'), news: 'Begin.' })
  expect(model.calls[0]?.system).toContain(INSTRUCTIONS)
  expect(spent(agent)).toBeCloseTo(0.008, 6)

  // A second prompt is read after the tool call, and the two end as one turn.
  script = inOrder({ shell: 'until test -e go; do sleep 0.05; done' }, { say: 'Both.' })
  await agent.process.send({ id: 'm2', text: 'Run it.' })
  await allowNext()
  await agent.process.send({ id: 'm3', text: 'And this.' })
  expect(agent.all('message.read')).toHaveLength(2)
  writeFileSync(join(cwd, 'go'), '')
  await agent.next('turn.ended')
  expect(model.calls.at(-1)?.news).toContain('And this.')
  expect(agent.all('message.read').map(({ id }) => id)).toEqual(['m1', 'm2', 'm3'])

  // A rejection ends its turn, and neither a message sent before it nor one sent after it is lost.
  script = (call) => (call.news.includes('Remove it.') ? { shell: 'touch removed' } : { say: 'Understood.' })
  await agent.process.send({ id: 'm4', text: 'Remove it.' })
  const { request } = await agent.next('request.opened')
  await agent.process.send({ id: 'm5', text: 'Think twice.' })
  await agent.process.answer(request, { allowed: false })
  await agent.process.send({ id: 'm6', text: 'Keep it.' })
  for (let turn = 0; turn < 3; turn++) await agent.next('turn.ended')
  expect(existsSync(join(cwd, 'removed'))).toBe(false)
  expect(agent.all('message.read').map(({ id }) => id)).toEqual(['m1', 'm2', 'm3', 'm4', 'm5', 'm6'])
  for (const text of ['Think twice.', 'Keep it.']) expect(model.calls.map(({ news }) => news).join()).toContain(text)

  // Both failures have one code.
  script = () => ({ fail: 401, message: 'Incorrect API key provided' })
  await agent.process.send({ id: 'm7', text: 'With a bad key.' })
  expect((await agent.next('failed')).failure).toMatchObject({
    kind: 'auth',
    message: expect.stringContaining('opencode auth login'),
  })
  script = () => ({ fail: 429, message: 'Rate limit reached. Try again in 6m0s.', headers: { 'retry-after-ms': '1' } })
  await agent.process.send({ id: 'm8', text: 'Over the limit.' })
  expect((await agent.next('failed')).failure).toMatchObject({ kind: 'rate_limit', resetAt: expect.any(Number) })

  // It sits out a long Retry-After in silence, and answers a cancel with `end_turn`.
  script = () => ({ fail: 429, headers: { 'retry-after': '3600' } })
  await agent.process.send({ id: 'm9', text: 'For an hour.' })
  await model.called(({ news }) => news.includes('For an hour.'))
  await agent.process.interrupt()
  expect(await agent.next('turn.ended')).toMatchObject({ interrupted: true })
  expect([...agent.all('notice'), ...agent.all('unknown')]).toEqual([])
  await agent.process.close()

  // A new process has the conversation and the instructions, and books only what it spends.
  script = () => ({ say: 'Again.' })
  const { conversationId } = await agent.next('ready')
  const next = { ...withTools, conversationId, previous: agent.checkpoint }
  const resumed = await driveEngine(opencodeEngine(), sandbox, next)
  await resumed.process.send({ id: 'm10', text: 'Once more.' })
  await resumed.next('turn.ended')
  expect(model.calls.at(-1)?.entries[0]?.text).toBe('Begin.')
  expect(model.calls.at(-1)?.system).toContain(INSTRUCTIONS)
  expect(resumed.all('text')).toEqual([{ type: 'text', text: 'Again.' }])
  expect(spent(resumed)).toBeCloseTo(0.002, 6)
})

test('a chosen model is used, and one with no price turns the cost off', async () => {
  const sandbox = await opencodeSandbox(() => ({ say: 'Hello.' }))
  const agent = await driveEngine(opencodeEngine(), sandbox, { model: 'mock/unpriced' })
  await agent.process.send({ id: 'm1', text: 'Begin.' })
  await agent.next('turn.ended')
  expect(sandbox.model.calls[0]?.body).toMatchObject({ model: 'unpriced' })
  expect(agent.all('usage')).toEqual([{ type: 'usage', tokens: 1100 }])
  expect(agent.all('ready').at(-1)?.capabilities).toEqual({ cost: false })
})

test("a sub-agent's permission reaches the user, or else the user is told that it was lost", async () => {
  const task = (prompt: string) => ({ tool: 'task', input: { description: 'Help', subagent_type: 'general', prompt } })
  const down = gate()
  const sandbox = await opencodeSandbox(
    (call) => {
      const { news, entries } = call
      if (news === 'Delegate.') return task('Do it.')
      if (news === 'Delegate again.') return down.hold(task('Do it at once.'))(call)
      if (news === 'Do it at once.') return { shell: 'touch unseen' }
      if (entries[0]?.text === 'Delegate.') return { say: 'It was done.' }
      if (entries.some(({ text }) => text.includes('touch made'))) return { say: 'I did it.' }
      // This model answers faster than any real one, so it marks time until Bide follows it.
      const followed = agent.all('tool.started').some(({ subAgent }) => subAgent)
      return followed ? { shell: 'touch made' } : { tool: 'read', input: { filePath: `absent-${entries.length}` } }
    },
    { permission: { bash: 'ask' } },
  )
  const agent = await driveEngine(opencodeEngine(), sandbox)
  await agent.process.send({ id: 'm1', text: 'Delegate.' })
  await agent.process.answer((await agent.next('request.opened')).request, { allowed: true })
  await agent.next('turn.ended')
  expect(existsSync(join(sandbox.cwd, 'made'))).toBe(true)
  expect(agent.all('text')).toEqual([{ type: 'text', text: 'It was done.' }])
  expect([...agent.all('notice'), ...agent.all('unknown')]).toEqual([])

  await agent.process.send({ id: 'm2', text: 'Delegate again.' })
  agent.process.detach()
  down.release()
  const { runId } = checkpointSchema.parse(agent.checkpoint)
  const log = runFiles(agent.launch.folder, runId).errors
  await vi.waitFor(() => expect(readFileSync(log, 'utf8')).toMatch(/asking.*touch unseen/), { timeout: 60_000 })
  const later = await driveEngine(opencodeEngine(), sandbox, { attachTo: agent.checkpoint })
  expect(await later.next('notice')).toMatchObject({ card: true, text: expect.stringContaining('bash: touch unseen') })
  await later.process.interrupt()
  expect(await later.next('turn.ended')).toMatchObject({ interrupted: true })
})
