import type { AnyEventObject, AnyStateMachine, EventObject } from 'xstate'
import { messageOf } from '../contract/bide-error.js'
import type { ActorKind } from '../extension.js'
import { type ActorRecord, FORGET } from '../store/actor-record.js'
import { keys } from '../store/keys.js'
import { erase } from '../store/ledger.js'
import { Change, MAX_DEADLINES_AT_ONCE } from './change.js'
import type { Host, Kind } from './host.js'
import { type Persisted, type Start, stepCopy } from './step-actor.js'

/** The actors of a kind that a feature has declared. */
export class FeatureActors<Context, Event extends EventObject, Effect extends EventObject> implements Kind {
  readonly machine: AnyStateMachine
  readonly noun: string
  readonly effectsInOrder = true

  constructor(
    private readonly host: Host,
    readonly declared: ActorKind<Context, Event, Effect>,
  ) {
    this.machine = declared.machine
    this.noun = declared.noun
  }

  record(id: string): ActorRecord<Context> | undefined {
    return this.host.ledger.read(keys.actor(this.machine.id, id))
  }

  get(id: string): Persisted<Context> | undefined {
    const snapshot = this.record(id)?.snapshot
    return snapshot?.status === 'active' ? snapshot : undefined
  }

  ids(): string[] {
    return Array.from(this.host.ledger.store.scan({ prefix: [this.machine.id] }), ({ key }) => String(key[1]))
  }

  all(): Persisted<Context>[] {
    return this.ids().flatMap((id) => this.get(id) ?? [])
  }

  async send(id: string, event: Event, input?: unknown): Promise<Persisted<Context> | undefined> {
    const { queue, waker, outbox } = this.host
    await waker.wake(id)
    return queue.enqueue(id, async () => {
      const stored = this.record(id)
      const record = stored?.snapshot.status === 'active' ? stored : undefined
      if (!record && input === undefined) return undefined
      // One that has ended under this id is forgotten first.
      if (stored && !record) await outbox.drained(id)
      const holder = this.host.kindOf(id)
      if (holder && holder !== this) throw new Error(`${holder.noun} ${id} has that id already.`)
      const change = new FeatureChange(this.host, this, id, record)
      change.apply(event, record ? { snapshot: record.snapshot } : { input })
      await change.commit()
      return change.record.snapshot
    })
  }

  wouldEmit(id: string, event: Event): Effect[] {
    const snapshot = this.get(id)
    return snapshot ? stepCopy<Context, Effect>(this.machine, id, { snapshot }, event).emitted : []
  }

  /** A snapshot that today's chart cannot take must fail at the start, and not in the middle of its feature's work. */
  check(): void {
    for (const id of this.ids()) {
      try {
        const record = this.record(id)
        if (record && record.snapshot.status !== 'done') stepCopy(this.machine, id, record, { type: 'checked' })
      } catch (error) {
        this.quarantine(id, messageOf(error))
      }
    }
  }

  quarantine(id: string, why: string): void {
    const { ledger } = this.host
    ledger.setAside(keys.actor(this.machine.id, id), why)
    ledger.commitSoon(ledger.erasing(['step', id]))
  }

  async recover(id: string): Promise<void> {
    const { outbox } = this.host
    outbox.run(this, id, outbox.left(id), { isRepeat: true })
  }

  async fire(id: string): Promise<Change> {
    const change = new FeatureChange(this.host, this, id, this.record(id))
    for (let fired = 0; ; fired += 1) {
      const { next } = change
      const now = this.host.clock.now()
      if (!next || next.dueAt > now) return change
      if (fired === MAX_DEADLINES_AT_ONCE) throw new Error('its deadline does not clear')
      change.apply(next.event(now), change.record)
    }
  }

  async perform(id: string, effect: AnyEventObject, isRepeat: boolean): Promise<void> {
    const { ledger } = this.host
    if (effect.type === FORGET.type) {
      ledger.commitSoon([erase(keys.actor(this.machine.id, id)), ...ledger.erasing(['step', id])])
      return ledger.flush()
    }
    const record = this.record(id)
    if (record) await this.declared.perform(effect as Effect, record.snapshot.context, { isRepeat })
  }
}

class FeatureChange<Context, Event extends EventObject> extends Change<ActorRecord<Context>> {
  constructor(
    host: Host,
    private readonly actors: Kind & { declared: Pick<ActorKind<Context, Event, never>, 'deadline'> },
    id: string,
    record?: ActorRecord<Context>,
  ) {
    // A new actor has its snapshot from its first step.
    super(host, actors, id, record ?? ({ steps: 0, effects: 0, dueAt: null } as ActorRecord<Context>))
  }

  get next(): { dueAt: number; event(now: number): Event } | undefined {
    const { snapshot } = this.record
    return snapshot.status === 'active' ? this.actors.declared.deadline?.(snapshot) : undefined
  }

  apply(event: Event, from: Start<Context>): void {
    const { snapshot, emitted, trace } = this.restarting(() =>
      this.step<Context, AnyEventObject>(this.actors.machine, this.id, from, event),
    )
    this.keep(trace, snapshot.status === 'done' ? [...emitted, FORGET] : emitted, this.host.clock.now())
  }

  commit(): Promise<void> {
    return this.store(this.next?.dueAt ?? null)
  }
}
