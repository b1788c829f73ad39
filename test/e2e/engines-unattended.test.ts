import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { codexSandbox } from '../support/codex-sandbox.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { geminiSandbox } from '../support/gemini-sandbox.js'
import { inOrder } from '../support/model-mock.js'
import { jsonLines, startBide } from '../support/run-bide.js'
import { serveEngine } from '../support/serve-engine.js'

test('a scheduled Codex session hibernates until a wake has news', async () => {
  const sandbox = await codexSandbox(
    inOrder(
      { mcp: 'schedule_wake', input: { everyMinutes: 2, prompt: 'Look at the queue.' } },
      { say: '[[BIDE_HIBERNATE]]' },
      { say: 'The queue is empty.\n[[BIDE_HIBERNATE]]' },
      { say: 'The queue has 3 new items.' },
    ),
  )
  const { create } = await serveEngine('codex', sandbox, { BIDE_TIME_SCALE: '60' })
  const agent = await create({ prompt: 'Watch the queue.', settings: { waitingPeriodMinutes: 240 } })
  await agent.until((view) =>
    expect(view.inbox).toMatchObject({ reason: 'finished', text: 'The queue has 3 new items.' }),
  )
  const outcomes = (await agent.rows()).flatMap((row) =>
    row.kind === 'decision' ? (row.reason ?? row.hold ?? []) : [],
  )
  expect(outcomes.slice(0, 3)).toEqual(['hibernation', 'hibernation', 'finished'])
  expect(sandbox.model.calls[2]?.news).toMatch(/Look at the queue[^]*BIDE_HIBERNATE/)
})

test("a Codex crew member's report goes to its lead, who releases it", async () => {
  const sandbox = await codexSandbox(({ news, afterTool }) => {
    if (afterTool) return { say: 'The crew has finished.' }
    if (news.includes('Lead the crew.')) return { say: '[[BIDE_FINAL]]' }
    if (news.includes('Count the files.')) return { say: 'There are 12 files.' }
    if (news.includes('You may go.')) return { say: 'OK.' }
    return { mcp: 'send_message', input: { session: 'member', text: 'You may go.', release: true } }
  })
  const { create } = await serveEngine('codex', sandbox)
  const lead = await create({ name: 'lead', prompt: 'Lead the crew.' })
  await lead.until((view) => expect(view.status).toBe('held'))
  const member = await create({ name: 'member', prompt: 'Count the files.', reportsTo: 'lead' })
  await lead.until((view) => expect(view.inbox).toMatchObject({ reason: 'finished', text: 'The crew has finished.' }))
  expect(await lead.rows()).toContainEqual(
    expect.objectContaining({ from: 'agent', sender: 'member', text: expect.stringContaining('There are 12 files.') }),
  )
  await member.until((view) => expect(view).toMatchObject({ reportsTo: null, status: 'held' }))
  expect((await member.rows()).filter((row) => row.kind === 'decision' && row.outcome === 'surface')).toEqual([])
})

test('Gemini CLI sits out a rate limit, and still has its task afterwards', async () => {
  // The long delay makes it give up at once, and the provider's words name the reset.
  const limit = { fail: 429, message: 'Your quota is spent. Try again in 1s.', headers: { 'retry-after': '3600' } }
  const sandbox = await geminiSandbox(inOrder(limit, { say: 'Painted.' }))
  const { create } = await serveEngine('gemini', sandbox, { BIDE_TIME_SCALE: '60' })
  const agent = await create({ prompt: 'Paint the shed.', settings: { waitingPeriodMinutes: 240 } })
  const view = await agent.until((view) => expect(view.inbox).toMatchObject({ reason: 'finished', text: 'Painted.' }))
  expect(await agent.rows()).toContainEqual(expect.objectContaining({ hold: 'rate_limit' }))
  expect(sandbox.model.calls[1]?.news).toContain('Paint the shed.')
  expect(view).toMatchObject({ costUsd: null, tokens: 1100 })
})

test('an ACP agent with only the baseline is held for its job and woken, with no daemon', async () => {
  const sandbox = engineSandbox()
  const script =
    'job until test -e go; do sleep 0.1; done\nsay The build has been started.\nlater\nsay The build passed.'
  const command = baselineAcpCommand().map((word) => JSON.stringify(word))
  const running = startBide(sandbox, ['run', '--json', '--engine', 'acp', '--command', command.join(' '), script])
  await running.printed(/"held"/)
  writeFileSync(join(sandbox.cwd, 'go'), '')
  const run = await running.done
  const lines = jsonLines(run.stdout)
  expect(lines).toContainEqual(expect.objectContaining({ status: 'held', hold: 'background' }))
  expect([run.code, lines.at(-1)]).toMatchObject([0, { reason: 'finished', text: 'The build passed.' }])
})

test('an ACP agent that dies and cannot resume goes on afresh, and the user is told', async () => {
  const { create } = await serveEngine('acp', engineSandbox())
  const agent = await create({ command: baselineAcpCommand(), prompt: 'think Hm.\nexit 1' })
  const { cards } = await agent.until((view) => expect(view.inbox?.text).toContain('Continue where you left off'))
  expect(cards).toMatchObject([{ text: expect.stringContaining('lost the earlier conversation') }])
})
