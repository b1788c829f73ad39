import { onTestFinished, test, vi } from 'vitest'
import { openSupervisor } from '../../dist/supervisor.js'
import { ManualClock, scriptedEngine } from '../../dist/testing/index.js'
import { serveBridge } from '../../dist/ui-bridge/server/serve-bridge.js'
import { engineSandbox } from '../../test/support/engine-sandbox.js'
import { githubMock } from '../../test/support/github-mock.js'
import { interleave, printRatio, round } from './figures.mjs'
import { REPLIES } from './open-rig.mjs'

const MINUTE = 60_000
const CHECKS_POLL_MS = 30_000
vi.setConfig({ testTimeout: 15 * MINUTE, hookTimeout: 5 * MINUTE })

async function open(clock, onMessage) {
  const sandbox = engineSandbox()
  const github = await githubMock(sandbox)
  const engine = scriptedEngine({ onMessage })
  const settings = { desktopNotificationsEnabled: false }
  const { supervisor: bide, core } = await openSupervisor({ dataDir: sandbox.data, clock, engines: [engine], settings })
  onTestFinished(() => bide.close())
  const start = async () => (await bide.create({ prompt: 'Push it.', cwd: sandbox.cwd, env: sandbox.env })).id
  return {
    bide,
    core,
    engine,
    github,
    start,
    /** Starts sessions that wait on the checks of HEAD. */
    async waitOnChecks(count) {
      const ids = await Promise.all(Array.from({ length: count }, start))
      await bide.settled()
      const call = { callId: 'ci', reason: 'CI', durationMs: 180 * MINUTE, until: { checks: 'HEAD' } }
      await Promise.all(ids.map((id) => core.dispatch(id, { type: 'wait.called', ...call })))
      await bide.settled()
      return ids
    },
    /** Ends the check, and gives the time until every one of the sessions knows. */
    async endCheck(check, ids) {
      check.conclusion = 'success'
      const endedAt = clock.now()
      while (ids.some((id) => core.context(id).waitCall)) await clock.advance(1000).then(() => bide.settled())
      if (ids.some((id) => core.context(id).waitResult.ended !== 'condition'))
        throw new Error('A wait missed the check.')
      return clock.now() - endedAt
    },
  }
}

test('two hours of CI', async () => {
  const clock = new ManualClock()
  const { bide, engine, github, start, waitOnChecks, endCheck } = await open(clock, (agent) => {
    if (agent.received.length > 1) void agent.reply(REPLIES.held)
  })
  const [check] = github.push([{ name: 'test' }]).checks
  const [waiting] = await waitOnChecks(1)
  const held = await start()
  await vi.waitUntil(() => engine.agent(held).received.length > 0)
  await engine.agent(held).reply(REPLIES.held)
  await clock.advance(120 * MINUTE)
  const [ours, beside] = [waiting, held].map((id) => engine.agent(id).received.length - 1)
  console.log(
    `model turns in a 2-hour wait: ${ours} beside ${beside} on the keep-alive; target 0: ${ours ? 'MISSED' : 'met'}`,
  )
  console.log(`  ${github.requests.length} requests to GitHub`)
  // The worst case is a check that ends just after a look.
  const [{ nextLookAt }] = await bide.watches({ session: waiting })
  await clock.advance(nextLookAt - clock.now()).then(() => bide.settled())
  const lateMs = await endCheck(check, [waiting])
  printRatio('woken after its check ended, beside one poll', {
    ours: [lateMs],
    beside: [CHECKS_POLL_MS],
    unit: 'ms',
    atMost: 1,
  })
})

test('a thousand sessions', async () => {
  async function requestsOf(count) {
    const clock = new ManualClock()
    const { github, waitOnChecks, endCheck } = await open(clock)
    const [check] = github.push([{ name: 'test' }]).checks
    const ids = await waitOnChecks(count)
    await clock.advance(5 * MINUTE)
    await endCheck(check, ids)
    return [github.requests.length]
  }
  const figures = { ours: await requestsOf(1000), beside: await requestsOf(1), unit: 'requests', atMost: 1 }
  printRatio('1,000 sessions on one commit for 5 minutes, beside one', figures)
})

test('an event', async () => {
  let heard = () => {}
  const { bide, engine, start } = await open(undefined, () => heard())
  const session = await start()
  const bridge = await serveBridge({ bide, token: 'a-token', version: '1', port: 0 })
  onTestFinished(() => bridge.close())
  const url = new URL(`/events?key=${(await bide.eventKey({ session })).key}`, bridge.url)
  const timed = (wake) => async () => {
    await bide.settled()
    await engine.agent(session).reply(REPLIES.held)
    const startedAt = performance.now()
    await Promise.all([new Promise((resolve) => (heard = resolve)), wake()])
    return performance.now() - startedAt
  }
  const { ours, beside } = await interleave(50, {
    ours: timed(() => fetch(url, { method: 'POST', body: 'CI passed.' }).then((answer) => answer.text())),
    beside: timed(() => bide.send({ session, text: 'CI passed.' })),
  })
  printRatio('POST /events to a held agent, beside a message within the process', { ours, beside, unit: 'ms' })
  const worstMs = Math.max(...ours)
  console.log(`  the slowest took ${round(worstMs)} ms; target at most 1,000: ${worstMs <= 1000 ? 'met' : 'MISSED'}`)
})
