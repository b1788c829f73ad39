import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Gate } from '../../actors/contract/ports.js'
import type { SessionView } from '../../actors/contract/views.js'
import { within } from '../../actors/host/work.js'
import { systemClock } from '../../io/system-clock.js'
import type { Scenario } from '../scenario.js'

/** The simulation's own clock stands still while a gate thinks, so a real one bounds it. */
const GATE_MS = 10_000

/** What a program that embeds Bide brings to a simulation. */
export interface HostRules {
  /** By their names. Each sees every session after every step, and returns false, or throws, when it is broken. */
  invariants?: Record<string, (session: SessionView) => boolean | Promise<boolean>>
  gate?: Gate
}

export type GateSaid = NonNullable<Scenario['gateSaid']>

export function checkRules({ invariants = {}, gate }: HostRules): void {
  const given = [...Object.entries(invariants), ...(gate === undefined ? [] : [['gate', gate] as const])]
  const [name] = given.find(([, rule]) => typeof rule !== 'function') ?? []
  if (name !== undefined) throw new BideError('invalid_argument', `${name} must be a function.`)
}

export async function brokenInvariants({ invariants = {} }: HostRules, sessions: SessionView[]): Promise<string[]> {
  const broken = new Set<string>()
  for (const [name, holds] of Object.entries(invariants)) {
    for (const session of sessions) {
      try {
        if ((await holds(session)) === false) broken.add(`${name}: This invariant does not hold.`)
      } catch (error) {
        broken.add(`${name}: This invariant threw (${messageOf(error)}).`)
      }
    }
  }
  return [...broken]
}

/** Notes each answer of a host's gate in `said`, so that a scenario can be replayed without the host. */
export function recordedGate(gate: Gate, said: GateSaid): Gate {
  return async (report) => {
    const place = said.push(null) - 1
    const ask = async (): Promise<GateSaid[number]> => (await gate(report)) ?? null
    const answer = await within(systemClock(), GATE_MS, () => ask().catch((error) => ({ error: messageOf(error) })))
    return obey((said[place] = answer === undefined ? { error: 'no answer in 10 s' } : answer))
  }
}

export function replayedGate(said: GateSaid): Gate {
  const left = [...said]
  return () => obey(left.shift() ?? null)
}

function obey(answer: GateSaid[number]): string | undefined {
  if (answer && typeof answer === 'object') throw new Error(answer.error)
  return answer ?? undefined
}
