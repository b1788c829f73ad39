import { sessionMachine } from '../machines/session.js'
import type { SessionContext, SessionSettings } from '../machines/session/context.js'
import type { SessionEvent } from '../machines/session/events.js'
import type { Output, Session, StepScope } from '../machines/session/session.js'
import { type SessionSnapshot, stateOf } from './session-record.js'
import { stepActor, type Trace } from './step-actor.js'

export interface SessionStep {
  snapshot: SessionSnapshot
  out: Output
  trace: Trace
}

const CHILD_OF_STATE: Record<string, string | undefined> = { held: 'hold', probing: 'probe' }

export function scopeOf(now: number, settings: SessionSettings): StepScope {
  return { now, settings, out: { rows: [], effects: [], audit: [], refusal: null }, verdict: null, stirred: false }
}

/** A restore silently drops a child whose chart has changed, which would leave a hold that never ends. */
function assertChildren(snapshot: SessionSnapshot): void {
  const child = CHILD_OF_STATE[stateOf(snapshot)]
  if (child && snapshot.children[child]?.snapshot.status !== 'active') throw new Error(`Its ${child} actor is missing.`)
}

/** One pure step of a session with its hold and probe: from a stored snapshot, or from a new context. */
export function stepSession(
  from: SessionSnapshot | SessionContext,
  event: SessionEvent | { type: 'created' },
  now: number,
  settings: SessionSettings,
): SessionStep {
  const isStored = 'context' in from
  const context = { ...(isStored ? from.context : from), ...scopeOf(now, settings) }
  const start = isStored ? { snapshot: { ...from, context } } : { input: context }
  const stepped = stepActor<Session>(sessionMachine, context.id, start, event)
  const {
    now: _now,
    settings: _settings,
    verdict: _verdict,
    stirred: _stirred,
    out,
    ...kept
  } = stepped.snapshot.context
  const snapshot = { ...stepped.snapshot, context: { ...kept, updatedAt: now } }
  assertChildren(snapshot)
  const decided = out.rows.findLast((row) => row.kind === 'decision')
  return { snapshot, out, trace: { ...stepped.trace, snapshot, ...(decided && { rule: decided.rule }) } }
}
