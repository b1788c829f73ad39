import { cutMiddle } from '../../detect/cut-text.js'
import type { Row } from '../../detect/transcript-row.js'
import type { Output } from '../../machines/session/draft.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { type Session, sessionOf } from '../../machines/session/modes.js'
import { BideError, messageOf } from '../contract/bide-error.js'
import { type Settings, settingsSchema } from '../contract/settings.js'
import type { SessionView } from '../contract/views.js'
import type { Committed } from '../extension.js'
import { unknownSession } from '../store/directory.js'
import { keys } from '../store/keys.js'
import { put } from '../store/ledger.js'
import { markUnindexed } from '../store/search-index.js'
import { nextDueAt, retag, type SessionRecord, type SessionSnapshot } from '../store/session-record.js'
import { Change } from './change.js'
import type { Host } from './host.js'
import { viewOf } from './session-view.js'
import { type SessionStep, stepSession } from './step-session.js'

/** Of these fields of an event, a step keeps only a little. */
const IN_THE_TRANSCRIPT = ['output', 'diff', 'digest']
const STEP_OUTPUT_CHARS = 100
const DEFAULTS: Record<string, unknown> = settingsSchema.parse({})
const told = new WeakMap<Settings, string>()

/** The JSON of `Step.settings`. A free text, which has no default, may be a secret. */
function settingsJson(settings: Settings): string {
  const isTold = ([name, value]: [string, unknown]): boolean =>
    String(value) !== String(DEFAULTS[name]) && !(typeof value === 'string' && DEFAULTS[name] === null)
  const json = told.get(settings) ?? JSON.stringify(Object.fromEntries(Object.entries(settings).filter(isTold)))
  told.set(settings, json)
  return json
}

class Commit implements Committed {
  readonly context: Session
  #view: SessionView | undefined

  constructor(
    readonly events: SessionEvent[],
    private readonly snapshot: SessionSnapshot,
    private readonly settings: Settings,
  ) {
    this.context = sessionOf(snapshot)
  }

  get view(): SessionView {
    return (this.#view ??= viewOf(this.snapshot, this.settings))
  }
}

/** The steps of a session also write its transcript, its audit and its place in the lists, and clients hear of them. */
export class SessionChange extends Change<SessionRecord> {
  readonly #events: SessionEvent[] = []
  readonly #rows = new Map<number, Row>()

  static of(host: Host, id: string): SessionChange {
    const record = host.directory.record(id)
    if (!record) throw unknownSession(id)
    const change = new SessionChange(host, host.sessions, id, record)
    const sleptMs = host.sleptMs() - record.sleptMs
    record.sleptMs += sleptMs
    const { turn, wait, task } = record.snapshot.context
    if (sleptMs > 0 && (turn || wait || task?.run)) change.applyOrSetAside({ type: 'machine.slept', ms: sleptMs })
    return change
  }

  get context(): Session {
    return sessionOf(this.record.snapshot)
  }

  get settings(): Settings & { dayIsSpent?: boolean } {
    const settings = this.host.sessions.settingsOf(this.record.snapshot.context)
    const { maxDailyUsd: cap } = settings
    const dayIsSpent = cap !== null && this.host.extensions.some((one) => (one.spentTodayUsd?.() ?? 0) >= cap)
    return dayIsSpent ? { ...settings, dayIsSpent } : settings
  }

  /** Returns the refusal, if the session refuses the event. Throws if its chart throws. */
  apply(event: SessionEvent): Output['refusal'] {
    const step = stepSession(this.record.snapshot, event, this.host.clock.now(), this.settings, this.step)
    if (step.out.refusal) {
      this.host.tree.drop(this.id)
      return step.out.refusal
    }
    this.#events.push(event)
    this.take(step)
    return null
  }

  /** A session that still throws after its restarts surfaces. */
  applyOrSetAside(event: SessionEvent): Output['refusal'] | 'setAside' {
    try {
      return this.restarting(() => this.apply(event))
    } catch (error) {
      this.setAside(event, messageOf(error))
      return 'setAside'
    }
  }

  take({ snapshot, out, trace }: SessionStep): void {
    const { record, id } = this
    const { updatedAt } = snapshot.context
    const { audit, boot } = this.host
    for (const row of out.rows) this.#rows.set(row.seq, row)
    for (const entry of out.audit) this.writes.push(...audit.add(id, updatedAt, entry))
    for (const field of IN_THE_TRANSCRIPT) {
      const text: unknown = trace.event[field]
      if (typeof text === 'string') trace.event = { ...trace.event, [field]: cutMiddle(text, STEP_OUTPUT_CHARS) }
    }
    if (record.boot !== boot) trace.event = { ...trace.event, restarted: true }
    record.boot = boot
    trace.settings = settingsJson(this.settings)
    this.keep(trace, out.effects, updatedAt)
  }

  /** The session as it stands, for a change that has nothing to commit. */
  unchanged(): Committed {
    return new Commit([], this.record.snapshot, this.host.settings)
  }

  async commit(): Promise<Committed> {
    const { id, record, writes } = this
    const { feed, extensions, commits, history } = this.host
    const committed = new Commit(this.#events, record.snapshot, this.host.settings)
    const rows = [...this.#rows.values()].sort((first, second) => first.seq - second.seq)
    // These come first, so that a pack brings back no step that this commit drops for its age.
    if (committed.context.is('archived') && !record.tags.includes('status:archived'))
      writes.unshift(...history.pack(id))
    const wasLive = record.tags.includes('live')
    writes.push(...retag(id, record), ...rows.map((row) => put(keys.row(id, row.seq), row)))
    const isToIndex = wasLive && !record.tags.includes('live')
    if (isToIndex) writes.push(...markUnindexed(committed.context))
    const change = this.hasSteps ? feed.next(id, [...this.#rows.keys()]) : undefined
    if (change)
      writes.push(...change.writes, ...extensions.flatMap((extension) => extension.writesFor?.(committed) ?? []))
    await this.store(nextDueAt(record), (act) => {
      if (change) feed.publishCommit(change.seq, committed, rows)
      act()
      if (change) commits.emit(committed)
    })
    if (isToIndex) this.host.searchIndex.add(id)
    return committed
  }

  /** Gives up on an event, and surfaces the session with an error. */
  setAside(event: SessionEvent, why: string): void {
    const { id } = this
    const { clock, sessions } = this.host
    this.writes.push(put(keys.setAside(id, this.record.steps), { at: clock.now(), event, why }))
    const message = `Bide failed on a "${event.type}" event of this session (${why}) and set it aside; send a message to go on, and report this as a bug.`
    try {
      this.apply({ type: 'session.broke', message })
    } catch (cause) {
      sessions.quarantine(id, messageOf(cause))
      throw new BideError(
        'internal',
        `The record of session ${id} is damaged, and was set aside; start a new session.`,
        { cause },
      )
    }
  }
}
