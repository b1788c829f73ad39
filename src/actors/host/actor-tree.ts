import {
  type Actor,
  type AnyActorRef,
  type AnyActorScope,
  type AnyEventObject,
  type AnyStateMachine,
  createActor,
  type InspectionEvent,
} from 'xstate'
import { type RootEvent, rootMachine } from '../../machines/root.js'
import { type Persisted, restorable, ROOT_ID, type Start, stepCopy, StepLog, type Stepped } from './step-actor.js'

/** Each takes some 15 kB, and saves a restore at its next step. */
export const MAX_LOADED = 1024

/** These tell of steps that are not committed yet, or of a load, which is no change to the actor. */
const UNSHOWN = /^(actor\.(needed|dropped)|xstate\.(done|error)\.actor)/

interface Loaded {
  actor: AnyActorRef
  /** How many steps it has had. It is good for the next one only while its record says the same. */
  steps: number
}

/**
 * Views and events share objects with the last step's context, and whoever holds them may have changed them since. The
 * last snapshot stays as it is, since an inspector may hold that.
 */
function takeContexts(actor: AnyActorRef, { context, children }: Persisted<unknown>): void {
  const live = { ...actor.getSnapshot(), context }
  Object.assign(actor, { _snapshot: live })
  for (const [id, child] of Object.entries(children)) takeContexts(live.children[id], child.snapshot)
}

/** The root actor and its children: the durable actors that were stepped last. All others are records on disk. */
export class ActorTree {
  readonly root: Actor<typeof rootMachine>
  /** The one that was stepped longest ago comes first. */
  readonly #loaded = new Map<string, Loaded>()
  /** Of the step under way. */
  #log: StepLog | undefined

  /** `show` gets the root's own inspection events. Those of its children go into their steps' traces. */
  constructor(show: (seen: InspectionEvent) => void) {
    const inspect = (seen: InspectionEvent): void => {
      const actor = seen.actorRef as AnyActorRef
      if (actor._parent) return this.#log?.note(seen)
      if (seen.type === '@xstate.actor') actor.sessionId = ROOT_ID
      if (seen.type !== '@xstate.action' && !('event' in seen && UNSHOWN.test(seen.event.type))) show(seen)
    }
    this.root = createActor(rootMachine, { id: ROOT_ID, inspect }).start()
    // XState would copy each event to add the root's id, which only those that are shown need.
    Object.assign(this.root.system, { _sendInspectionEvent: inspect })
  }

  get size(): number {
    return this.#loaded.size
  }

  /** Takes an actor from its step number `steps` to the next, and loads it first unless it stands just there. */
  step<Context, Emitted>(
    machine: AnyStateMachine,
    id: string,
    from: Start<Context>,
    event: AnyEventObject,
    steps: number,
  ): Stepped<Context, Emitted> {
    // Work that outlasts the close ends at its commit, and must not be taken for a fault of the chart.
    if (!this.#isOpen) return stepCopy(machine, id, from, event)
    const warm = 'snapshot' in from && this.#loaded.get(id)?.steps === steps ? this.#loaded.get(id)?.actor : undefined
    if (!warm) this.#makeRoomFor(id)
    const log = (this.#log = new StepLog())
    try {
      if (warm && 'snapshot' in from) takeContexts(warm, from.snapshot)
      const actor = warm ?? this.#load(machine, id, from)
      const stepped = log.send<Context, Emitted>(machine, actor, event)
      this.#loaded.delete(id)
      if (stepped.snapshot.status === 'active') this.#loaded.set(id, { actor, steps: steps + 1 })
      return stepped
    } catch (error) {
      this.drop(id)
      throw error
    } finally {
      this.#log = undefined
    }
  }

  /** Its next step starts from its record. */
  drop(id: string): void {
    this.#loaded.delete(id)
    if (this.#isOpen && id in this.root.getSnapshot().children) this.#tellOf({ type: 'actor.dropped', actorId: id })
  }

  /** Asks the root whether an actor that threw gets another try. */
  mayRestart(id: string, now: number): boolean {
    if (!this.#isOpen) return false
    let gaveUp = false
    const listening = this.root.on('actor.giveUp', () => (gaveUp = true))
    this.root.send({ type: 'actor.threw', actorId: id, now })
    listening.unsubscribe()
    return !gaveUp
  }

  tell(type: 'recovered' | 'store.failed' | 'store.recovered' | 'close'): void {
    // XState would stop them too, but copy the table of children for each.
    if (type === 'close') for (const id of this.#loaded.keys()) this.drop(id)
    if (this.#isOpen) this.root.send({ type })
  }

  get #isOpen(): boolean {
    return this.root.getSnapshot().status === 'active'
  }

  /** XState copies the table of children whenever one comes or goes, so meanwhile the root sees only that one. */
  #tellOf(event: RootEvent & { actorId: string }): void {
    const { actorId } = event
    const before = this.root.getSnapshot()
    const children: Record<string, AnyActorRef | undefined> = before.children
    before.children = actorId in children ? { [actorId]: children[actorId] } : {}
    delete children[actorId]
    this.root.send(event)
    const after = this.root.getSnapshot()
    after.children = Object.assign(children, after.children)
  }

  #makeRoomFor(id: string): void {
    this.drop(id)
    const [oldest] = this.#loaded.keys()
    if (oldest !== undefined && this.#loaded.size >= MAX_LOADED) this.drop(oldest)
  }

  /** A spawn takes no snapshot, so the child's logic is its chart with the stored snapshot for a beginning. */
  #load(machine: AnyStateMachine, id: string, from: Start<unknown>): AnyActorRef {
    let child: AnyActorRef | undefined
    const getInitialSnapshot = (scope: AnyActorScope): unknown => {
      child = scope.self
      scope.self.on('*', (effect: unknown) => this.#log?.emitted.push(effect))
      return 'snapshot' in from
        ? machine.restoreSnapshot(restorable(from.snapshot), scope)
        : machine.getInitialSnapshot(scope, from.input)
    }
    const logic: AnyStateMachine = Object.assign(Object.create(machine), { getInitialSnapshot })
    this.#tellOf({ type: 'actor.needed', actorId: id, logic })
    if (!child) throw new Error('The root is busy, and cannot load an actor.')
    return child
  }
}
