import { sessionMachine } from '../../machines/session.js'
import type { SessionContext, SessionSettings } from '../../machines/session/context.js'
import { type ChartContext, copy, type Output } from '../../machines/session/draft.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { activeModes, keepShape } from '../../machines/session/modes.js'
import type { SessionSnapshot } from '../store/session-record.js'
import { plannedSession } from './planned-session.js'
import { stepCopy, type Stepper, type Trace } from './step-actor.js'

export interface SessionStep {
  snapshot: SessionSnapshot
  out: Output
  trace: Trace
}

/** A restore silently drops a child whose chart has changed, which would leave a hold that never ends. */
function assertChildren(snapshot: SessionSnapshot): void {
  const is = activeModes(snapshot.value)
  const child = is('probing') ? 'probe' : (is('held') || is('extended')) && 'hold'
  if (child && snapshot.children[child]?.snapshot.status !== 'active') throw new Error(`Its ${child} actor is missing.`)
}

/**
 * One step of a session with its hold and probe: from a stored snapshot, or from a new context. Without `step` it is
 * XState's own, on an actor that is thrown away.
 */
export function stepSession(
  from: SessionSnapshot | SessionContext,
  event: SessionEvent | { type: 'created' },
  now: number,
  settings: SessionSettings,
  step?: Stepper,
): SessionStep {
  const stored = 'context' in from ? from.context : from
  const context = copy(stored) as ChartContext
  context.now = now
  context.settings = settings
  context.out = { rows: [], effects: [], audit: [], refusal: null }
  keepShape('step', context)
  const start = 'context' in from ? { snapshot: { ...from, context } } : { input: context }
  const stepped = (step ?? stepCopy)<ChartContext>(step ? plannedSession : sessionMachine, stored.id, start, event)
  const { out } = stepped.snapshot.context
  // JSON leaves these out. To copy all but them takes several times as long.
  const unscoped = { now: undefined, settings: undefined, out: undefined, updatedAt: now }
  const kept: SessionContext = Object.assign({ ...stepped.snapshot.context }, unscoped)
  const snapshot = Object.assign(stepped.snapshot, { context: kept })
  assertChildren(snapshot)
  const decided = out.rows.findLast((row) => row.kind === 'decision')
  const trace = Object.assign(stepped.trace, { snapshot }, decided && { rule: decided.rule })
  return { snapshot, out, trace }
}
