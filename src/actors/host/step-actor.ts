import {
  type AnyActorRef,
  type AnyEventObject,
  type AnyStateMachine,
  createActor,
  type InspectionEvent,
  type Snapshot,
} from 'xstate'
import type { Json } from '../contract/engine.js'
import type { Step } from '../contract/views.js'

/** A machine's snapshot as XState persists it. */
export interface Persisted<Context> {
  status: 'active' | 'done'
  value: Json
  context: Context
  children: Record<string, { src: string; snapshot: Persisted<unknown> }>
}

/** What one event did, kept until it is committed and may be shown. */
export interface Trace {
  event: AnyEventObject
  machine: string
  snapshot: Persisted<unknown>
  transitions: Step['transitions']
  inspection: InspectionEvent[]
  rule?: string
}

export interface Stepped<Context, Emitted> {
  snapshot: Persisted<Context>
  emitted: Emitted[]
  trace: Trace
  /** The actor as this step left it. The next step of the same commit may go on from it, which saves a restore. */
  live: LiveActor
}

/** An actor, and what it has done in its latest step. */
export interface LiveActor {
  actor: AnyActorRef
  log: Pick<Trace, 'transitions' | 'inspection'> & { emitted: unknown[] }
}

export type Start<Context> = { snapshot: Persisted<Context> } | { input: unknown } | { live: LiveActor }

export const ROOT_ID = 'root'

function pathOf(actor: AnyActorRef): string {
  return `${actor._parent ? pathOf(actor._parent) : ROOT_ID}/${actor.id}`
}

function assertHealthy(actor: AnyActorRef): void {
  const snapshot = actor.getSnapshot()
  if (snapshot.status === 'error') throw snapshot.error
  for (const child of Object.values<AnyActorRef | undefined>(snapshot.children ?? {})) if (child) assertHealthy(child)
}

function noteInspection({ inspection, transitions }: LiveActor['log'], seen: InspectionEvent): void {
  const actor = seen.actorRef as AnyActorRef
  // XState numbers its actors afresh at each restore; a path lets an inspector see one continuous tree.
  if (seen.type === '@xstate.actor') actor.sessionId = pathOf(actor)
  inspection.push(seen)
  if (seen.type !== '@xstate.microstep') return
  for (const taken of seen._transitions) {
    const siblings = taken.eventType === '' ? taken.source.always : taken.source.transitions.get(taken.eventType)
    transitions.push({
      actor: actor.sessionId,
      source: taken.source.id,
      event: taken.eventType,
      index: siblings?.indexOf(taken) ?? 0,
      targets: taken.target?.map((target) => target.id) ?? [],
    })
  }
}

function startActor<Context>(
  machine: AnyStateMachine,
  id: string,
  from: { snapshot: Persisted<Context> } | { input: unknown },
): LiveActor {
  const log: LiveActor['log'] = { emitted: [], inspection: [], transitions: [] }
  // XState restores in place, and the committed snapshot must outlive a step that fails.
  const start =
    'snapshot' in from
      ? { snapshot: { ...from.snapshot, context: { ...from.snapshot.context } } as unknown as Snapshot<unknown> }
      : { input: from.input }
  const actor = createActor(machine, { id, inspect: (seen) => noteInspection(log, seen), ...start })
  actor.on('*', (effect) => log.emitted.push(effect))
  // Without an observer of errors, XState throws them again from a timer.
  actor.subscribe({ error: () => {} })
  actor.start()
  assertHealthy(actor)
  return { actor, log }
}

/**
 * Restores an actor and its children (or starts one from `input`), sends it one event, and returns what came of it.
 * Nothing outlives the result and nothing has acted, so a commit that fails leaves no trace. It throws what the chart threw.
 */
export function stepActor<Context, Emitted = never>(
  machine: AnyStateMachine,
  id: string,
  from: Start<Context>,
  event: AnyEventObject,
): Stepped<Context, Emitted> {
  const live = 'live' in from ? from.live : startActor(machine, id, from)
  const { actor, log } = live
  actor.send(event)
  assertHealthy(actor)
  const snapshot = actor.getPersistedSnapshot() as unknown as Persisted<Context>
  const [transitions, inspection] = [log.transitions.splice(0), log.inspection.splice(0)]
  const trace = { event, machine: machine.id, snapshot, transitions, inspection }
  return { snapshot, emitted: log.emitted.splice(0) as Emitted[], trace, live }
}
