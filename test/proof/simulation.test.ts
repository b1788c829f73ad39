import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { playSeed, shrinkFailure } from './play-seed.js'

const STEPS = Number(process.env.PROOF_STEPS ?? 4000)
const FIRST_SEED = Number(process.env.PROOF_SEED ?? 1)
/** A run spends much of its time waiting for the store's writer, so several share the process. */
const SEEDS_AT_ONCE = 10
const SEEDS_BETWEEN_REPORTS = 50

test(
  `the promises hold through ${STEPS} steps of random sessions, with crashes and a failing store`,
  async () => {
    const startedAt = performance.now()
    const total = { seeds: 0, moves: 0, steps: 0 }
    while (total.steps < STEPS) {
      const seeds = Array.from({ length: SEEDS_AT_ONCE }, () => FIRST_SEED + total.seeds++)
      for (const played of await Promise.all(seeds.map(playSeed))) {
        if (played.broken) {
          const scenario = stringify([await shrinkFailure(played)], { lineWidth: 0 })
          expect.fail(`${played.scenario.name}: ${played.broken}\n\`bide simulate\` replays this:\n\n${scenario}`)
        }
        total.steps += played.steps
        total.moves += played.scenario.steps.length
      }
      if (process.env.PROOF_STEPS && (total.steps >= STEPS || total.seeds % SEEDS_BETWEEN_REPORTS === 0))
        console.log(JSON.stringify({ ...total, seconds: Math.round((performance.now() - startedAt) / 1000) }))
    }
  },
  120_000 + STEPS * 20,
)

test('a seed always makes the same run', async () => {
  expect(await playSeed(FIRST_SEED)).toEqual(await playSeed(FIRST_SEED))
})
