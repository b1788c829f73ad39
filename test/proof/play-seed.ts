import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Scenario, ScenarioStep } from '../../src/testing/scenario.js'
import { simulate } from '../../src/testing/simulate.js'
import { Stage } from '../../src/testing/simulation/stage.js'
import { Dice } from './dice.js'
import { randomCast, randomStep } from './random-scenario.js'
import { shrink } from './shrink.js'

const MOVES_PER_SEED = 250
/** A session is likely to get the next step too, so that its steps race with each other. */
const SAME_SESSION = 0.8

export interface Played {
  scenario: Scenario
  /** The events that sessions committed. One step of the scenario can cause none, or many. */
  steps: number
  /** The first promise that was broken. The scenario ends with the step that broke it. */
  broken: string | undefined
}

/** Makes up a scenario step by step, while the real supervisor plays it. */
export async function playSeed(seed: number): Promise<Played> {
  const dice = new Dice(seed)
  const steps: ScenarioStep[] = []
  const scenario = { name: `seed ${seed}`, ...randomCast(dice), steps }
  const dataDir = await mkdtemp(join(tmpdir(), 'bide-proof-'))
  const stage = await Stage.open(dataDir, scenario)
  try {
    for (let session = 0; steps.length < MOVES_PER_SEED;) {
      if (!dice.chance(SAME_SESSION)) session = dice.between(0, scenario.sessions!.length - 1)
      const step = randomStep(session, await stage.peek(session), dice)
      steps.push(step)
      const { broken } = await stage.play(step, { isLast: steps.length === MOVES_PER_SEED })
      if (broken) return { scenario, steps: stage.committed, broken: broken[0] }
    }
    return { scenario, steps: stage.committed, broken: undefined }
  } finally {
    await stage.close()
    await rm(dataDir, { recursive: true, force: true })
  }
}

/** A breach with its ids and numbers taken out, as these change while a scenario shrinks. */
function kindOf(broken: string): string {
  return broken.replaceAll(/\d+/g, '').slice(0, 60)
}

export function shrinkFailure({ scenario, broken = '' }: Played): Promise<Scenario> {
  return shrink(scenario, async (smaller) => {
    const [first] = (await simulate(smaller)).flatMap((line) => line.broken ?? [])
    return first !== undefined && kindOf(first) === kindOf(broken)
  })
}
