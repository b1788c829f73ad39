import type { Row } from '../../detect/transcript-row.js'
import type { SessionContext } from '../../machines/session/context.js'
import type { SessionEvent } from '../../machines/session/events.js'
import type { Output } from '../../machines/session/session.js'
import { BideError, messageOf } from '../contract/bide-error.js'
import type { Settings } from '../contract/settings.js'
import type { Write } from '../contract/store.js'
import type { Committed } from '../extension.js'
import { unknownSession } from '../store/directory.js'
import { keys } from '../store/keys.js'
import { put } from '../store/ledger.js'
import { reindex, type SessionRecord } from '../store/session-record.js'
import { withSnapshot } from '../store/with-snapshot.js'
import type { OutboxEntry, Runtime } from './runtime.js'
import { viewOf } from './session-view.js'
import type { LiveActor } from './step-actor.js'
import { type SessionStep, stepSession } from './step-session.js'

export function settingsOf(runtime: Runtime, { overrides }: SessionContext): Settings {
  return Object.keys(overrides).length === 0 ? runtime.settings : { ...runtime.settings, ...overrides }
}

/** Some steps of one session, which become one transaction. Nothing of them acts or shows before `commit`. */
export class SessionChange {
  readonly record: SessionRecord
  readonly writes: Write[] = []
  readonly #runtime: Runtime
  readonly #events: SessionEvent[] = []
  readonly #rows = new Map<number, Row>()
  readonly #outbox: OutboxEntry[] = []
  readonly #shows: ReturnType<Runtime['history']['add']>['show'][] = []
  #live: LiveActor | undefined
  #snapshotJson: string | undefined

  constructor(runtime: Runtime, record: SessionRecord) {
    this.#runtime = runtime
    this.record = record
  }

  static of(runtime: Runtime, id: string): SessionChange {
    const record = runtime.directory.record(id)
    if (!record) throw unknownSession(id)
    const change = new SessionChange(runtime, record)
    const sleptMs = runtime.sleptMs() - record.sleptMs
    record.sleptMs += sleptMs
    const { turn, wait } = change.context
    if (sleptMs > 0 && (turn || wait)) change.applyOrSetAside({ type: 'machine.slept', ms: sleptMs })
    return change
  }

  get context(): SessionContext {
    return this.record.snapshot.context
  }

  get settings(): Settings {
    return settingsOf(this.#runtime, this.context)
  }

  /** Returns the refusal, if the session refuses the event. Throws if its chart throws. */
  apply(event: SessionEvent): Output['refusal'] {
    // A step that throws or is refused spoils its actor, so the next one restores the snapshot.
    const live = this.#live
    this.#live = undefined
    const step = stepSession(this.record.snapshot, event, this.#runtime.clock.now(), this.settings, live)
    if (step.out.refusal) return step.out.refusal
    this.#events.push(event)
    this.take(step)
    return null
  }

  /** Restarts a session that throws from its last snapshot, for as long as the root allows. Then it surfaces. */
  applyOrSetAside(event: SessionEvent): Output['refusal'] | 'setAside' {
    const { id } = this.context
    for (;;) {
      try {
        return this.apply(event)
      } catch (error) {
        if (this.#runtime.runners.mayRestart(id)) continue
        this.setAside(event, messageOf(error))
        return 'setAside'
      }
    }
  }

  take({ snapshot, out, trace, live }: SessionStep): void {
    const { record } = this
    const { id, updatedAt } = snapshot.context
    const { audit, history, boot } = this.#runtime
    record.snapshot = snapshot
    this.#live = live
    this.#snapshotJson = JSON.stringify(snapshot)
    for (const row of out.rows) this.#rows.set(row.seq, row)
    for (const entry of out.audit) this.writes.push(...audit.add(id, updatedAt, entry))
    for (const effect of out.effects) this.#outbox.push({ key: keys.outbox(id, (record.effects += 1)), effect })
    const event = record.boot === boot ? trace.event : { ...trace.event, restarted: true }
    record.boot = boot
    const { writes, show } = history.add(id, (record.steps += 1), updatedAt, { ...trace, event }, this.#snapshotJson)
    this.writes.push(...writes)
    this.#shows.push(show)
  }

  /** The session as it stands, for a change that has nothing to commit. */
  unchanged(): Committed {
    return { events: [], context: this.context, view: viewOf(this.record.snapshot) }
  }

  async commit(): Promise<Committed> {
    const { record, writes, context } = this
    const { id } = context
    const { ledger, feed, extensions, commits, runners } = this.#runtime
    const view = viewOf(record.snapshot)
    const rows = [...this.#rows.values()].sort((first, second) => first.seq - second.seq)
    this.#live = undefined
    writes.push(...reindex(id, record))
    const { snapshot, ...rest } = record
    writes.push({ key: keys.session(id), value: withSnapshot(rest, this.#snapshotJson ?? JSON.stringify(snapshot)) })
    for (const row of rows) writes.push(put(keys.row(id, row.seq), row))
    for (const { key, effect } of this.#outbox) writes.push(put(key, effect))
    const change = this.#shows.length > 0 ? feed.next(id, [...this.#rows.keys()]) : undefined
    if (change)
      writes.push(...change.writes, ...extensions.flatMap((extension) => extension.writesFor?.(id, view) ?? []))

    await ledger.commit(writes)

    const committed = { events: this.#events, context, view }
    if (change) feed.publish({ type: 'session', seq: change.seq, session: view, rows })
    this.#runtime.act(id, this.#outbox, record.dueAt)
    if (change) commits.emit(committed)
    for (const show of this.#shows) show(runners.root)
    return committed
  }

  /** Gives up on an event, and surfaces the session with an error. */
  setAside(event: SessionEvent, why: string): void {
    const { id } = this.context
    const { clock, directory } = this.#runtime
    this.writes.push(put(keys.setAside(id, this.record.steps), { at: clock.now(), event, why }))
    const message = `Bide failed on a "${event.type}" event of this session (${why}) and set it aside; send a message to go on, and report this as a bug.`
    try {
      this.apply({ type: 'session.broke', message })
    } catch (cause) {
      directory.quarantine(id, messageOf(cause))
      throw new BideError(
        'internal',
        `The record of session ${id} is damaged, and was set aside; start a new session.`,
        { cause },
      )
    }
  }
}
