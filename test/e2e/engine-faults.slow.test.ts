import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { inOrder } from '../support/model-mock.js'
import { serveEngine } from '../support/serve-engine.js'

const command = baselineAcpCommand('--load')
const inboxIs = (reason: string, text: string) => (view: { inbox: unknown }) =>
  expect(view.inbox).toMatchObject({ reason, text: expect.stringContaining(text) })

test('with a heap of 256 MB, a line of 60 MB is an error, one just under the limit is read, and the daemon lives', async () => {
  const served = await serveEngine('acp', engineSandbox(), { NODE_OPTIONS: '--max-old-space-size=256' })
  const agent = await served.create({ prompt: 'think Hm.\nflood 60', command })
  const { session } = agent
  const { inbox } = await agent.until(inboxIs('error', 'wrote a line of more than'))
  await served.restart()
  const limit = Number(/(\d+) MB/.exec(inbox!.text)![1])
  await served.bide.send({ session, text: `flood ${limit - 1}\nsay Shall I go on?` })
  await vi.waitFor(async () => inboxIs('question', 'Shall I go on?')(await served.bide.get({ session })), 60_000)
})

test('a strict ACP agent lives through restarts at rest, in a turn and with a request open', async () => {
  const sandbox = engineSandbox()
  const served = await serveEngine('acp', sandbox)
  const agent = await served.create({ prompt: 'say Ready.', command })
  const { session } = agent
  const { enginePid } = await agent.until(inboxIs('finished', 'Ready.'))
  await served.restart()
  await served.bide.send({ session, text: 'until go\nask touch made\nsay Made.' })
  await served.restart(() => writeFileSync(join(sandbox.cwd, 'go'), ''))
  await agent.until(inboxIs('permission', 'touch made'))
  await served.restart()
  await served.bide.approve({ session })
  expect(await agent.until(inboxIs('finished', 'Made.'))).toMatchObject({ enginePid })
})

test("after a reboot with Claude Code's question open, no turn starts until it is answered", async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
  const input = { questions: [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }] }
  const sandbox = await claudeSandbox(inOrder({ tool: 'AskUserQuestion', input }, { say: 'Painted.' }))
  const served = await serveEngine('claude', sandbox)
  const agent = await served.create({ prompt: 'Paint it.' })
  const { enginePid } = await agent.until(inboxIs('question', 'Which colour?'))
  await served.restart(() => process.kill(enginePid!, 'SIGKILL'))
  const after = await agent.until((view) => expect(view).toMatchObject({ enginePid: null, requests: [] }))
  expect(after).toMatchObject({ status: 'surfaced', inbox: { reason: 'question', text: 'Which colour?' } })
  await served.bide.send({ session: agent.session, text: 'Blue.' })
  await agent.until(inboxIs('finished', 'Painted.'))
  expect(sandbox.model.calls.map(({ news }) => news.includes('Blue.'))).toEqual([false, true])
})
