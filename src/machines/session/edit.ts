import { assign, type ActionFunction } from 'xstate'
import type { SessionEvent } from './events.js'
import type { Session, Verdict } from './session.js'

/** What the hold and the probe tell their session. */
type ChildEvent = { type: 'hold.moved' | 'probe.moved'; dueAt: number } | { type: 'probe.ask' }

export type ChartEvent = SessionEvent | ChildEvent

type Edit = ActionFunction<Session, ChartEvent, ChartEvent, undefined, never, never, never, never, never>

/** No action changes these in place, but for adding to the lists of `out`. */
const SHARED = new Set<string>(['settings', 'verdict', 'out'] satisfies (keyof Session)[])

/** Copies plain data. Texts are shared, so it costs the same however long they are. */
function copy<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(copy) as Value
  const copied = { ...value }
  for (const key in copied) if (typeof copied[key] === 'object') copied[key] = copy(copied[key])
  return copied
}

/** An action that changes a copy of the context in place, which keeps the chart pure and the rules readable. */
export function edit(change: (session: Session, event: ChartEvent) => void): Edit {
  return assign<Session, ChartEvent, undefined, ChartEvent, never>(({ context, event }) => {
    const session: Session & Record<string, unknown> = { ...context }
    for (const key in session) {
      const value = session[key]
      if (typeof value === 'object' && value !== null && !SHARED.has(key)) session[key] = copy(value)
    }
    const { rows, effects, audit, refusal } = context.out
    session.out = { rows: [...rows], effects: [...effects], audit: [...audit], refusal }
    change(session, event)
    return session
  })
}

/** An `edit` for one type of event. */
export function editOn<Type extends ChartEvent['type']>(
  type: Type,
  change: (session: Session, event: ChartEvent & { type: Type }) => void,
): Edit {
  return edit((session, event) => {
    if (event.type !== type) throw new Error(`An action for ${type} was given ${event.type}.`)
    change(session, event as ChartEvent & { type: Type })
  })
}

/** An `edit` that acts on the verdict of the `deciding` state. */
export function editFor<Outcome extends Verdict['outcome']>(
  outcome: Outcome,
  change: (session: Session, verdict: Verdict & { outcome: Outcome }) => void,
): Edit {
  return edit((session) => {
    const { verdict } = session
    if (verdict?.outcome !== outcome) throw new Error(`An action for ${outcome} was given ${verdict?.outcome}.`)
    change(session, verdict as Verdict & { outcome: Outcome })
  })
}
