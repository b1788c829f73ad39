import { sessionMachine } from '../../machines/session.js'
import type { SessionContext, SessionSettings } from '../../machines/session/context.js'
import type { ChartContext, Output, StepScope } from '../../machines/session/draft.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { sessionOf } from '../../machines/session/modes.js'
import type { SessionSnapshot } from '../store/session-record.js'
import { type Start, stepCopy, type Stepper, type Trace } from './step-actor.js'

export interface SessionStep {
  snapshot: SessionSnapshot
  out: Output
  trace: Trace
}

function scopeOf(now: number, settings: SessionSettings): StepScope {
  return { now, settings, out: { rows: [], effects: [], audit: [], refusal: null } }
}

let knownShape: object | undefined

/**
 * XState's `assign` builds each context key by key. V8 turns an object that grows this large in that way into a hash
 * table, which is far slower to copy, unless another object with those keys in that order is alive.
 */
function keepShape(context: ChartContext): void {
  knownShape ??= Object.fromEntries(Object.keys(context).map((key) => [key, null]))
}

/** A restore silently drops a child whose chart has changed, which would leave a hold that never ends. */
function assertChildren(snapshot: SessionSnapshot): void {
  const { is } = sessionOf(snapshot)
  const child = is('probing') ? 'probe' : (is('held') || is('extended')) && 'hold'
  if (child && snapshot.children[child]?.snapshot.status !== 'active') throw new Error(`Its ${child} actor is missing.`)
}

function startOf(from: SessionSnapshot | SessionContext, scope: StepScope): Start<ChartContext> {
  const isStored = 'context' in from
  const stored = isStored ? from.context : from
  // On Node 20, a spread that is followed by new keys makes a new shape every time, and costs ten times as much.
  const context: ChartContext = Object.assign({}, stored, scope)
  keepShape(context)
  return isStored ? { snapshot: { ...from, context } } : { input: context }
}

/** One step of a session with its hold and probe: from a stored snapshot, or from a new context. */
export function stepSession(
  from: SessionSnapshot | SessionContext,
  event: SessionEvent | { type: 'created' },
  now: number,
  settings: SessionSettings,
  step: Stepper = stepCopy,
): SessionStep {
  const { id } = 'context' in from ? from.context : from
  const stepped = step<ChartContext>(sessionMachine, id, startOf(from, scopeOf(now, settings)), event)
  const { now: _now, settings: _settings, out, ...kept } = stepped.snapshot.context
  kept.updatedAt = now
  const snapshot = Object.assign(stepped.snapshot, { context: kept })
  assertChildren(snapshot)
  const decided = out.rows.findLast((row) => row.kind === 'decision')
  const trace = Object.assign(stepped.trace, { snapshot }, decided && { rule: decided.rule })
  return { snapshot, out, trace }
}
