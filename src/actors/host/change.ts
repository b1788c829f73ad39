import type { AnyEventObject } from 'xstate'
import type { Write } from '../contract/ports.js'
import { type ActorRecord, moveDeadline } from '../store/actor-record.js'
import { keys } from '../store/keys.js'
import { put } from '../store/ledger.js'
import type { Host, Kind } from './host.js'
import type { OutboxEntry } from './outbox.js'
import type { Stepper, Trace } from './step-actor.js'

/** More than this in one go means a deadline that its own event does not clear. */
export const MAX_DEADLINES_AT_ONCE = 50

/** Some steps of one actor, which become one transaction. Nothing of them acts or shows before `commit`. */
export abstract class Change<Stored extends ActorRecord = ActorRecord> {
  readonly writes: Write[] = []
  readonly #outbox: OutboxEntry[] = []
  readonly #shows: (() => void)[] = []

  constructor(
    protected readonly host: Host,
    private readonly kind: Kind,
    readonly id: string,
    readonly record: Stored,
  ) {}

  abstract commit(): Promise<unknown>

  get hasSteps(): boolean {
    return this.#shows.length > 0
  }

  /** Steps the root's child. */
  protected readonly step: Stepper = (machine, id, from, event) =>
    this.host.tree.step(machine, id, from, event, this.record.steps)

  /** Restarts an actor that throws from its last snapshot, for as long as the root allows. Then it throws too. */
  protected restarting<Result>(attempt: () => Result): Result {
    const { tree, clock } = this.host
    for (;;) {
      try {
        return attempt()
      } catch (error) {
        tree.drop(this.id)
        if (!tree.mayRestart(this.id, clock.now())) throw error
      }
    }
  }

  /** Makes a step part of this change. */
  protected keep(trace: Trace, effects: AnyEventObject[], at: number): void {
    const { id, record } = this
    for (const effect of effects) this.#outbox.push({ key: keys.outbox(id, (record.effects += 1)), effect })
    const { writes, show } = this.host.history.add(id, record, at, trace)
    this.writes.push(...writes)
    this.#shows.push(show)
  }

  /** The one commit: the record, its deadline, its effects and its history. `announce` calls `act` in its own order. */
  protected async store(dueAt: number | null, announce = (act: () => void): void => act()): Promise<void> {
    const { host, kind, id, record, writes } = this
    writes.push(...moveDeadline(id, record, dueAt))
    writes.push(put(keys.actor(kind.machine.id, id), record))
    for (const { key, effect } of this.#outbox) writes.push(put(key, effect))
    try {
      await host.ledger.commit(writes)
    } catch (error) {
      host.tree.drop(id)
      throw error
    }
    announce(() => {
      host.outbox.run(kind, id, this.#outbox)
      if (dueAt !== null) host.timer.note(dueAt)
    })
    for (const show of this.#shows) show()
  }
}
