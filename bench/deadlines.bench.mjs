// 10,000 deadlines at one instant, beside 1,000, while a client asks the bridge one question after another.
import { setTimeout as delay } from 'node:timers/promises'
import { ManualClock } from '../dist/testing/index.js'
import { connect } from '../dist/ui-bridge/client/index.js'
import { serveBridge } from '../dist/ui-bridge/server/serve-bridge.js'
import { interleave, median, printMachine, printRatio, round } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const ROUNDS = 3
const WINDOW_MS = 5 * 60_000
const AT_ONCE = 500
const TOKEN = 'a-token-for-the-benchmark'

async function openHeld(count) {
  const clock = new ManualClock()
  const rig = await openRig({ clock, settings: { waitingPeriodMinutes: WINDOW_MS / 60_000 } })
  const agents = await rig.hold(count)
  const bridge = await serveBridge({ bide: rig.supervisor, token: TOKEN, version: 'bench' })
  const client = await connect({ url: bridge.url, token: TOKEN })

  /** The client shares the supervisor's thread, so its pause counts too: the longest gap is the longest silence. */
  async function answerGaps(isOver) {
    const gapsMs = []
    while (!isOver()) {
      const start = performance.now()
      await delay(5)
      await client.get({ session: agents[0].sessionId })
      gapsMs.push(performance.now() - start)
    }
    return gapsMs
  }

  async function endWindow(status) {
    let isOver = false
    const asking = answerGaps(() => isOver)
    const start = performance.now()
    await clock.advance(WINDOW_MS)
    const ms = performance.now() - start
    isOver = true
    const gapsMs = await asking
    await rig.expect(status, count)
    return { ms, gapsMs }
  }

  return {
    /** Every hold ends in a check-in, which no agent answers, so a window later every session calls the user. */
    async cycle() {
      const timed = { 'check in': await endWindow('nudged'), 'call the user': await endWindow('surfaced') }
      for (let from = 0; from < count; from += AT_ONCE)
        await Promise.all(agents.slice(from, from + AT_ONCE).map((agent) => agent.reply(REPLIES.held)))
      await rig.expect('held', count)
      return timed
    },
    async close() {
      await client.close()
      await bridge.close()
      await rig.supervisor.close()
    },
  }
}

const [few, many] = [await openHeld(1000), await openHeld(10_000)]
printMachine()
await few.cycle()
const rounds = await interleave(ROUNDS, { few: few.cycle, many: many.cycle })
for (const kind of ['check in', 'call the user']) {
  const [ours, beside] = [rounds.many, rounds.few].map((side) => side.map((timed) => timed[kind].ms))
  printRatio(`10,000 deadlines at one instant that ${kind}, beside 1,000`, { ours, beside, unit: 'ms', atMost: 12 })
  const gapsMs = rounds.many.flatMap((timed) => timed[kind].gapsMs)
  console.log(`  the bridge answered every ${round(median(gapsMs))} ms, and ${round(Math.max(...gapsMs))} ms at worst`)
}
await Promise.all([few.close(), many.close()])
