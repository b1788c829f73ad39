import type { Write } from '../contract/ports.js'
import type { BideEvent, Row, SessionView } from '../contract/views.js'
import type { Committed } from '../extension.js'
import type { Directory } from '../store/directory.js'
import { keys } from '../store/keys.js'
import { erase, type Ledger, put } from '../store/ledger.js'
import { Listeners } from './listeners.js'

/** A client that has missed more commits than this gets a snapshot instead. */
const KEPT_CHANGES = 10_000
const SNAPSHOT_SESSIONS = 100

type Change = [id: string, rowSeqs: number[]]

/** Numbers the commits and keeps which rows each one wrote, so that a subscriber can catch up, also across a restart. */
export class ChangeFeed {
  readonly #ledger: Ledger
  readonly #directory: Directory
  readonly #listeners: Listeners<BideEvent>
  #given: number
  #published: number
  #attention: BideEvent[] = []

  constructor(ledger: Ledger, directory: Directory, onError: (error: unknown) => void) {
    this.#ledger = ledger
    this.#directory = directory
    this.#listeners = new Listeners(onError)
    this.#given = this.#published = ledger.lastNumber(['change'])
  }

  /** Call it just before the commit, so that numbers and commits have one order. */
  next(id: string, rowSeqs: number[]): { seq: number; writes: Write[] } {
    const seq = (this.#given += 1)
    const expired = seq > KEPT_CHANGES ? [erase(keys.change(seq - KEPT_CHANGES))] : []
    return { seq, writes: [put(keys.change(seq), [id, rowSeqs] satisfies Change), ...expired] }
  }

  /** With no subscriber, nobody needs the session's view. */
  publishCommit(seq: number, commit: Pick<Committed, 'view'>, rows: Row[]): void {
    this.#published = seq
    if (this.#listeners.any) this.#listeners.emit({ type: 'session', seq, session: commit.view, rows })
  }

  publish(event: BideEvent): void {
    if ('seq' in event) this.#published = event.seq
    if (event.type === 'attention') this.#attention = event.signal ? [event] : []
    this.#listeners.emit(event)
  }

  subscribe(listener: (event: BideEvent) => void, after?: number): () => void {
    const canCatchUp = after !== undefined && after <= this.#published && after >= this.#given - KEPT_CHANGES
    const first: BideEvent[] = canCatchUp
      ? this.#since(after)
      : [{ type: 'snapshot', seq: this.#published, sessions: this.#directory.page('all', SNAPSHOT_SESSIONS) }]
    // The listener is first called after `subscribe` has returned, so that it can use its own cancel.
    let queued: BideEvent[] | null = [...first, ...this.#attention]
    const remove = this.#listeners.add((event) => (queued ? void queued.push(event) : listener(event)))
    const alone = new Listeners<BideEvent>(() => {})
    const removeAlone = alone.add(listener)
    void Promise.resolve().then(() => {
      for (const event of queued ?? []) alone.emit(event)
      queued = null
    })
    return () => {
      remove()
      removeAlone()
    }
  }

  /** Each missed commit, with its session and rows as they stand now. A row comes once, with its first commit. */
  #since(after: number): BideEvent[] {
    const events: BideEvent[] = []
    const known = new Map<string, { session: SessionView | undefined; sent: Set<number> }>()
    for (const { key, value } of this.#ledger.store.scan({ prefix: ['change'], after: keys.change(after) })) {
      const seq = Number(key[1])
      const [id, rowSeqs = []] = (seq <= this.#published && this.#ledger.parse<Change>(key, value)) || []
      if (id === undefined) continue
      const isFirst = !known.has(id)
      const { session, sent } = known.get(id) ?? { session: this.#directory.view(id), sent: new Set<number>() }
      known.set(id, { session, sent })
      const rows = rowSeqs
        .filter((rowSeq) => !sent.has(rowSeq))
        .flatMap((rowSeq) => this.#directory.row(id, rowSeq) ?? [])
      for (const rowSeq of rowSeqs) sent.add(rowSeq)
      if (!session && isFirst) events.push({ type: 'removed', seq, id })
      if (session && (isFirst || rows.length > 0)) events.push({ type: 'session', seq, session, rows })
    }
    return events
  }
}
