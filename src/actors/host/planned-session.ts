import type {
  AnyActorRef,
  AnyActorScope,
  AnyEventObject,
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
  StateValue,
} from 'xstate'
import { MAX_MICROSTEPS, sessionMachine } from '../../machines/session.js'
import { type ChartContext, changeOf, type Draft, lend } from '../../machines/session/draft.js'
import type { ChartEvent } from '../../machines/session/events.js'
import { ChartPlans, type Configuration } from './chart-plans.js'

// XState works a transition out anew each time, which with this many regions is most of a turn's end. Here a session
// takes the same steps from remembered plans. A test holds the two to the same results.

const plans = new ChartPlans(sessionMachine)
/** Those of the snapshots that were made here. */
const configurations = new WeakMap<object, Configuration>()

/** How XState runs an action of its own, such as `sendTo`. */
interface BuiltIn {
  type: string
  resolve(
    ...given: [AnyActorScope, AnyMachineSnapshot, object, undefined, BuiltIn, object]
  ): [AnyMachineSnapshot, unknown]
  execute(scope: AnyActorScope, params: unknown): void
}

/** One event, with all that it raises. The context is the step's own copy, so each action changes it in place. */
class Macrostep {
  snapshot: AnyMachineSnapshot
  #at: Configuration
  readonly #raised: AnyEventObject[] = []

  constructor(
    from: AnyMachineSnapshot,
    private event: AnyEventObject,
    private readonly scope: AnyActorScope,
  ) {
    this.#at = configurations.get(from._nodes) ?? plans.of(from)
    this.snapshot = { ...from, machine: plans.machine }
  }

  run(): AnyMachineSnapshot {
    this.#take(this.#at.select(this.snapshot, this.event))
    for (let count = 0, hasChanged = true; count < MAX_MICROSTEPS; count += 1) {
      const eventless: AnyTransitionDefinition[] = hasChanged ? this.#at.selectEventless(this.snapshot, this.event) : []
      const next = eventless.length > 0 ? this.event : this.#raised.shift()
      if (!next) {
        configurations.set(this.snapshot._nodes, this.#at)
        return this.snapshot
      }
      this.event = next
      hasChanged = this.#take(eventless.length > 0 ? eventless : this.#at.select(this.snapshot, next)) || !eventless[0]
    }
    throw new Error(`Its chart went round for more than ${MAX_MICROSTEPS} microsteps.`)
  }

  /** False if they changed nothing. */
  #take(transitions: AnyTransitionDefinition[]): boolean {
    const { scope, event } = this
    const { actions, next } = this.#at.planOf(transitions)
    for (const action of actions)
      this.#act(typeof action === 'string' ? sessionMachine.implementations.actions[action] : action)
    const hasMoved = next !== this.#at
    this.#at = next
    if (hasMoved) {
      const { _nodes, value, tags, historyValue } = next.place
      this.snapshot = Object.assign({ ...this.snapshot }, { _nodes, value, tags, historyValue })
    }
    const [actorRef, snapshot] = [scope.self, this.snapshot]
    inspect(scope, { type: '@xstate.microstep', actorRef, event, snapshot, _transitions: transitions })
    return hasMoved || actions.length > 0
  }

  #act(action: object | undefined): void {
    const { scope, event, snapshot } = this
    const change = changeOf(action)
    if (change) return change(this.#draft(), event as ChartEvent)
    const builtIn = action as BuiltIn
    const info = { context: snapshot.context, event, self: scope.self, system: scope.system }
    // Without states, XState has no value to work out for the snapshot that it gives back.
    const [after, params] = builtIn.resolve(scope, { ...snapshot, _nodes: [] }, info, undefined, builtIn, {})
    this.snapshot = { ...snapshot, children: after.children }
    const exec = (): void => builtIn.execute(scope, params)
    scope.actionExecutor({ type: builtIn.type, info, params, exec } as never)
  }

  #draft(): Draft {
    const { modes } = this.#at
    return lend(this.snapshot.context as ChartContext, {
      event: this.event as ChartEvent,
      self: this.scope.self,
      is: (mode) => modes.has(mode),
      raise: (event) => this.#raised.push(event),
    })
  }
}

function inspect({ system }: AnyActorScope, seen: object): void {
  ;(system as unknown as { _sendInspectionEvent(seen: object): void })._sendInspectionEvent(seen)
}

/** The session's chart, for an actor whose context is copied before each step. */
export const plannedSession: AnyStateMachine = Object.assign(Object.create(sessionMachine), {
  transition: (snapshot: AnyMachineSnapshot, event: AnyEventObject, scope: AnyActorScope) =>
    /^xstate\.(stop|error)/.test(event.type)
      ? sessionMachine.transition(snapshot, event, scope)
      : new Macrostep(snapshot, event, scope).run(),
  // XState would search the whole context for actors, and there are none in it.
  getPersistedSnapshot({ status, value, historyValue, context, children }: AnyMachineSnapshot) {
    const stored = { status, value, historyValue: {}, context, children: {} }
    for (const [id, nodes] of Object.entries<AnyStateNode[]>(historyValue))
      Object.assign(stored.historyValue, { [id]: nodes.map((node) => ({ id: node.id })) })
    for (const [id, child] of Object.entries<AnyActorRef>(children))
      Object.assign(stored.children, { [id]: { snapshot: child.getPersistedSnapshot(), src: child.src } })
    return stored
  },
})

/** Gives the transitions that a session would take on an event. It runs no action. */
export function askerOf(value: StateValue, context: object): (event: AnyEventObject) => AnyTransitionDefinition[] {
  const at = plans.ofValue(value)
  const snapshot = { _nodes: at.place._nodes, value, machine: plans.machine, context } as AnyMachineSnapshot
  return (event) => at.select(snapshot, event)
}
