import type { Bide } from '../../actors/contract/api.js'
import type { Core, Extension } from '../../actors/extension.js'
import type { WaitCondition } from '../../detect/wait-condition.js'
import type { WatchContext } from '../../features/conditions/condition-chart.js'
import { conditions } from '../../features/conditions/conditions.js'
import type { Sight } from '../../features/conditions/look.js'
import type { EffectLog } from '../promises/effect-log.js'
import type { ScenarioStep } from '../scenario.js'
import type { Faults } from './faults.js'

const RATE_LIMIT_MS = 10 * 60_000
/** A watch whose step could not be stored takes it again after a minute. */
const RECOVERY_MS = 61_000

/** What a step's `until` stands for. Nothing is run or requested: the world below answers each look. */
export const SCRIPTED_CONDITIONS = {
  command: { command: 'a scripted check', everySeconds: 1200 },
  url: { url: 'http://127.0.0.1/scripted' },
  session: { session: 'simulated' },
  event: { event: 'ci' },
} satisfies Record<NonNullable<ScenarioStep['until']>, WaitCondition>

/** What the real watches of a simulation look at. It outlives each supervisor, and holds them to the promises. */
export class OutsideWorld {
  state: NonNullable<ScenarioStep['outside']> = 'unmet'

  constructor(private readonly effects: EffectLog) {}

  extension(core: Core, faults: Faults): Extension {
    const underWay = new Set<string>()
    return conditions(core, async ({ id, subject }: WatchContext): Promise<Sight> => {
      if (underWay.has(id)) this.effects.note('P3: Two looks at one condition overlap.')
      if (subject.kind === 'command' && !faults.isDead && !mayRunCommand(core))
        this.effects.note('P1: A command was run that the user has not allowed.')
      underWay.add(id)
      await new Promise(setImmediate)
      underWay.delete(id)
      faults.survives()
      const saw = `It is ${this.state}.`
      return this.state === 'limited'
        ? { outcome: 'failing', saw, notBefore: core.clock.now() + RATE_LIMIT_MS }
        : { outcome: this.state, saw }
    })
  }

  /** With nothing left to do, each condition has its next look before it, and none that was found met is still waited for. */
  async checkAtRest(bide: Bide, session: string, now: number, failedAt: number): Promise<void> {
    if (failedAt + RECOVERY_MS > now) return
    const { requests } = await bide.get({ session })
    for (const { id, until, seen, nextLookAt } of await bide.watches({ session })) {
      if (!('command' in until || 'url' in until) || requests.some((request) => request.id === id)) continue
      if (nextLookAt === null || nextLookAt <= now) this.effects.note('P2: A condition has no next look.')
      if (/met|broken/.test(seen?.replace('unmet', '') ?? '')) this.effects.note('P2: A settled condition woke nobody.')
    }
  }
}

function mayRunCommand(core: Core): boolean {
  return [...core.tagged('live')].some((id) => {
    const { waitCall, requests = [], watches = [] } = core.view(id) ?? {}
    const isAllowed = waitCall?.until && !requests.some(({ id }) => id === waitCall.callId)
    return [...watches, ...(isAllowed ? [waitCall] : [])].some(({ until }) => until && 'command' in until)
  })
}
