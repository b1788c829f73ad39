// 10,000 holds that end at one instant, beside 1,000, while a client asks the bridge one question after another.
import { setTimeout as delay } from 'node:timers/promises'
import { ManualClock } from '../dist/testing/index.js'
import { connect } from '../dist/ui-bridge/client/index.js'
import { serveBridge } from '../dist/ui-bridge/server/serve-bridge.js'
import { interleave, median, printMachine, printRatio, round } from './support/figures.mjs'
import { openRig } from './support/open-rig.mjs'

const ROUNDS = 3
const HOLD_MS = 5 * 60_000
const AT_ONCE = 500
const TOKEN = 'a-token-for-the-benchmark'

async function openHeld(count) {
  const clock = new ManualClock()
  const settings = { waitingPeriodMinutes: 5, keepWaitingMinutes: 5, parkIdleEngineMinutes: 1 }
  const rig = await openRig({ clock, settings })
  const ids = (await rig.hold(count)).map(({ sessionId }) => sessionId)
  const bridge = await serveBridge({ bide: rig.supervisor, token: TOKEN, version: 'bench' })
  const client = await connect({ url: bridge.url, token: TOKEN })

  /** The client shares the supervisor's thread, so its pause counts too: the longest gap is the longest silence. */
  async function answerGaps(isOver) {
    const gapsMs = []
    while (!isOver()) {
      const start = performance.now()
      await delay(5)
      await client.get({ session: ids[0] })
      gapsMs.push(performance.now() - start)
    }
    return gapsMs
  }

  return {
    async endHolds() {
      await clock.advance(HOLD_MS - 1)
      await rig.expect('held', count)
      let isOver = false
      const asking = answerGaps(() => isOver)
      const start = performance.now()
      await clock.advance(1)
      const ms = performance.now() - start
      isOver = true
      const gapsMs = await asking
      await rig.expect('surfaced', count)
      for (let from = 0; from < count; from += AT_ONCE)
        await Promise.all(ids.slice(from, from + AT_ONCE).map((session) => rig.supervisor.keepWaiting({ session })))
      return { ms, gapsMs }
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
await few.endHolds()
const rounds = await interleave(ROUNDS, { few: few.endHolds, many: many.endHolds })
const [ours, beside] = [rounds.many, rounds.few].map((side) => side.map(({ ms }) => ms))
printRatio('10,000 deadlines at one instant, beside 1,000', { ours, beside, unit: 'ms', atMost: 12 })
const gapsMs = rounds.many.flatMap((one) => one.gapsMs)
console.log(`  the bridge answered every ${round(median(gapsMs))} ms, and ${round(Math.max(...gapsMs))} ms at worst`)
await Promise.all([few.close(), many.close()])
