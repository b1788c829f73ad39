import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { Dice } from '../../src/testing/exploration/dice.js'
import { explore } from '../../src/testing/index.js'

const STEPS = Number(process.env.PROOF_STEPS ?? 4000)
const FIRST_SEED = Number(process.env.PROOF_SEED ?? 1)
/** A run spends much of its time waiting for the store's writer, so several share the process. */
const SEEDS_AT_ONCE = 10
const SEEDS_BETWEEN_REPORTS = 50

/** How likely each is to be on. */
const SWITCHES = {
  autoNudgeEnabled: 0.6,
  glanceCardsEnabled: 0.2,
  waitingDetectorEnabled: 0.95,
  waitConfirmEnabled: 0.8,
  inboxAutoCheckInEnabled: 0.85,
  longWaitCardEnabled: 0.8,
  resumeAfterRateLimit: 0.85,
}
const changes = [
  { autoNudgeEnabled: true },
  { autoNudgeEnabled: false },
  { glanceCardsEnabled: true },
  { waitingPeriodMinutes: 5 },
  { maxWaitHours: 6 },
  { maxUnattendedUsd: 0.5 },
  { maxUnattendedUsd: 100 },
]

function exploreWithRandomSettings(seed) {
  const dice = new Dice(-seed)
  const settings = {
    ...Object.fromEntries(Object.entries(SWITCHES).map(([name, odds]) => [name, dice.chance(odds)])),
    waitingPeriodMinutes: dice.pick([5, 30, 30, 240]),
    maxWaitHours: dice.pick([6, 8, 24]),
    ...(dice.chance(0.15) && { maxUnattendedUsd: 1.5 }),
    ...(dice.chance(0.1) && { timeScale: 60 }),
    ...(dice.chance(0.4) && { maxRunning: dice.pick([1, 2]) }),
  }
  return explore({ seed, steps: 250, settings, changes })
}

test(
  `the promises hold through ${STEPS} steps of random sessions, with crashes and a failing store`,
  async () => {
    const startedAt = performance.now()
    const total = { seeds: 0, moves: 0, steps: 0 }
    while (total.steps < STEPS) {
      const seeds = Array.from({ length: SEEDS_AT_ONCE }, () => FIRST_SEED + total.seeds++)
      for (const { failure, steps, events } of await Promise.all(seeds.map(exploreWithRandomSettings))) {
        if (failure) expect.fail(`\`bide simulate\` replays this:\n\n${stringify([failure], { lineWidth: 0 })}`)
        total.steps += events
        total.moves += steps
      }
      if (process.env.PROOF_STEPS && (total.steps >= STEPS || total.seeds % SEEDS_BETWEEN_REPORTS === 0))
        console.log(JSON.stringify({ ...total, seconds: Math.round((performance.now() - startedAt) / 1000) }))
    }
  },
  120_000 + STEPS * 20,
)
