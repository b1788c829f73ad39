import { BideError } from '../actors/contract/bide-error.js'
import { parseSettings, type Settings } from '../actors/contract/settings.js'
import { Dice } from './exploration/dice.js'
import { randomSessions, randomStep } from './exploration/random-scenario.js'
import { shrink } from './exploration/shrink.js'
import type { Scenario, ScenarioStep } from './scenario.js'
import { checkRules, type HostRules } from './simulation/host-rules.js'
import { Stage } from './simulation/stage.js'

/** Then new sessions begin, so that a failure has little to shrink. */
const STEPS_PER_SCENARIO = 250
/** A session is likely to get the next step too, so that its steps race with each other. */
const SAME_SESSION = 0.8

export interface ExploreOptions extends HostRules {
  /** The same seed plays the same steps. By default 1. */
  seed?: number
  /** By default 1,000. */
  steps?: number
  /** Those that are not given keep their defaults. */
  settings?: Partial<Settings>
  /** What a user may change in a session's settings on the way. By default nothing. */
  changes?: Partial<Settings>[]
}

export interface Exploration {
  /** Null, or a scenario that breaks a promise or an invariant and that does not once any step is taken out. */
  failure: Scenario | null
  /** What `failure` breaks. */
  broken: string | null
  /** The steps that were played before it ended, and the events that the sessions committed in them. */
  steps: number
  events: number
}

/** Plays random sessions, crashes and races on the real supervisor, and checks the promises and the host's invariants after each step. */
export async function explore(options: ExploreOptions = {}): Promise<Exploration> {
  const { seed = 1, steps: wanted = 1000 } = options
  if (!Number.isSafeInteger(seed) || !Number.isSafeInteger(wanted) || wanted < 1)
    throw new BideError('invalid_argument', 'seed must be a whole number, and steps a whole number from 1 up.')
  checkRules(options)
  const settings = parseSettings(options.settings ?? {})
  const changes = (options.changes ?? []).map((change) => parseSettings(change))
  const dice = new Dice(seed)
  const total = { steps: 0, events: 0 }

  /** Makes the scenario up step by step, while the supervisor plays it. */
  async function improvise(stage: Stage, { steps, sessions = [] }: Scenario): Promise<string | undefined> {
    const length = Math.min(STEPS_PER_SCENARIO, wanted - total.steps)
    let broken: string[] | undefined
    for (let session = 0; !broken && steps.length < length; total.steps += 1) {
      if (!dice.chance(SAME_SESSION)) session = dice.between(0, sessions.length - 1)
      const step = randomStep(session, { ...(await stage.peek(session)), changes }, dice)
      steps.push(step)
      broken = (await stage.play(step, { isLast: steps.length === length })).broken
    }
    total.events += stage.committed
    return broken?.[0]
  }

  while (total.steps < wanted) {
    const scenario = { settings, sessions: randomSessions(dice), steps: [] as ScenarioStep[] }
    const broken = await Stage.run(scenario, options, (stage) => improvise(stage, scenario))
    if (broken) return { ...(await shortest(scenario, broken, options, seed)), ...total }
  }
  return { failure: null, broken: null, ...total }
}

/** Ids and numbers change while a scenario shrinks. */
const kindOf = (broken: string): string => broken.replaceAll(/\b\d+\b/g, '').slice(0, 60)

async function shortest(
  long: Scenario,
  broken: string,
  rules: HostRules,
  seed: number,
): Promise<Pick<Exploration, 'failure' | 'broken'>> {
  const replay = (scenario: Scenario): Promise<{ broken: string | undefined; gateSaid: Scenario['gateSaid'] }> =>
    Stage.run(scenario, rules, async (stage) => {
      for (const [index, step] of scenario.steps.entries()) {
        const line = await stage.play(step, { isLast: index === scenario.steps.length - 1 })
        if (line.broken)
          return { broken: line.broken.find((one) => kindOf(one) === kindOf(broken)), gateSaid: stage.gateSaid }
      }
      return { broken: undefined, gateSaid: stage.gateSaid }
    })
  const short = await shrink(long, async (smaller) => (await replay(smaller)).broken !== undefined)
  const last = await replay(short)
  const name = `Seed ${seed}: ${last.broken ?? broken}`
  return { failure: { name, ...short, ...(rules.gate && { gateSaid: last.gateSaid }) }, broken: last.broken ?? broken }
}
