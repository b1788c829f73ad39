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

export const ROOT_ID = 'root'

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
  /** The JSON of `Step.settings`. */
  settings?: string
}

export interface Stepped<Context, Emitted> {
  snapshot: Persisted<Context>
  emitted: Emitted[]
  trace: Trace
}

export type Start<Context> = { snapshot: Persisted<Context> } | { input: unknown }

/** Sends one event to an actor and its children. Nothing has acted when it returns. It throws what the chart threw. */
export type Stepper = <Context, Emitted = never>(
  machine: AnyStateMachine,
  id: string,
  from: Start<Context>,
  event: AnyEventObject,
) => Stepped<Context, Emitted>

/** Collects what an actor and its children do in one step. */
export class StepLog {
  readonly emitted: unknown[] = []
  readonly transitions: Step['transitions'] = []
  readonly #inspection: InspectionEvent[] = []

  note(seen: InspectionEvent): void {
    const actor = seen.actorRef as AnyActorRef
    // XState numbers its actors afresh at each restore; a path lets an inspector see one continuous tree.
    if (seen.type === '@xstate.actor') actor.sessionId = `${actor._parent?.sessionId ?? ROOT_ID}/${actor.id}`
    this.#inspection.push(seen)
    if (seen.type !== '@xstate.microstep') return
    for (const taken of seen._transitions) {
      const siblings = taken.eventType === '' ? taken.source.always : taken.source.transitions.get(taken.eventType)
      this.transitions.push({
        actor: actor.sessionId,
        source: taken.source.id,
        event: taken.eventType,
        index: siblings?.indexOf(taken) ?? 0,
        targets: taken.target?.map((target) => target.id) ?? [],
      })
    }
  }

  send<Context, Emitted>(
    machine: AnyStateMachine,
    actor: AnyActorRef,
    event: AnyEventObject,
  ): Stepped<Context, Emitted> {
    assertHealthy(actor)
    actor.send(event)
    assertHealthy(actor)
    const snapshot = actor.getPersistedSnapshot() as unknown as Persisted<Context>
    const trace = { event, machine: machine.id, snapshot, transitions: this.transitions, inspection: this.#inspection }
    return { snapshot, emitted: this.emitted as Emitted[], trace }
  }
}

function assertHealthy(actor: AnyActorRef): void {
  const snapshot = actor.getSnapshot()
  if (snapshot.status === 'error') throw snapshot.error
  for (const child of Object.values<AnyActorRef | undefined>(snapshot.children ?? {})) if (child) assertHealthy(child)
}

/** XState restores in place, and the committed snapshot must outlive a step that fails. */
export function restorable(snapshot: Persisted<unknown>): Snapshot<unknown> {
  return { ...snapshot, context: { ...(snapshot.context as object) } } as unknown as Snapshot<unknown>
}

/** A step on a copy that is thrown away, to see what an event would do. */
export const stepCopy: Stepper = (machine, id, from, event) => {
  const log = new StepLog()
  const start = 'snapshot' in from ? { snapshot: restorable(from.snapshot) } : from
  const actor = createActor(machine, { id, inspect: (seen) => log.note(seen), ...start })
  actor.on('*', (effect) => log.emitted.push(effect))
  // Without an observer of errors, XState throws them again from a timer.
  actor.subscribe({ error: () => {} })
  return log.send(machine, actor.start(), event)
}
