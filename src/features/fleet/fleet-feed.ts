import type { Clock } from '../../actors/contract/ports.js'
import type { BideEvent, Page, Row, SessionView } from '../../actors/contract/views.js'

/** A client that has missed more than either gets a snapshot instead. */
const KEPT_EVENTS = 10_000
const KEPT_CHARS = 16_000_000
/** Catching up misses the rows of many sessions in a row, and one snapshot makes up for them all. */
const SNAPSHOT_AFTER_MS = 200

type Numbered = Extract<BideEvent, { type: 'session' | 'removed' }>
type Subscriber = (event: BideEvent | Promise<BideEvent>) => void

/** One numbered stream of this host's commits and the other hosts' changes. */
export class FleetFeed {
  readonly #clock: Clock
  readonly #newest: () => Promise<Page<SessionView>>
  readonly #subscribers = new Set<Subscriber>()
  #kept: { event: Numbered; chars: number }[] = []
  #keptChars = 0
  #seq: number
  #attention: BideEvent[] = []
  #cancelSnapshot: (() => void) | undefined

  constructor(clock: Clock, newest: () => Promise<Page<SessionView>>) {
    this.#clock = clock
    this.#newest = newest
    // Above every number that an earlier daemon gave, in a fleet or not, so its clients get a snapshot.
    this.#seq = Math.floor(clock.now()) * 1000
  }

  get isWatched(): boolean {
    return this.#subscribers.size > 0
  }

  changed(session: SessionView, rows: Row[]): void {
    this.#keep({ type: 'session', seq: (this.#seq += 1), session, rows })
  }

  removed(id: string): void {
    this.#keep({ type: 'removed', seq: (this.#seq += 1), id })
  }

  announce(event: Extract<BideEvent, { type: 'settings' | 'attention' }>): void {
    if (event.type === 'attention') this.#attention = event.signal ? [event] : []
    for (const tell of this.#subscribers) tell(event)
  }

  missed(): void {
    this.#forget()
    if (!this.isWatched) return
    this.#cancelSnapshot ??= this.#clock.at(this.#clock.now() + SNAPSHOT_AFTER_MS, () => {
      this.#cancelSnapshot = undefined
      this.#forget()
      const snapshot = this.#snapshot()
      for (const tell of this.#subscribers) tell(snapshot)
    })
  }

  subscribe(listener: (event: BideEvent) => void, after?: number): () => void {
    let told = Promise.resolve()
    const tell: Subscriber = (coming) => {
      // A listener that throws harms only itself, and a snapshot fails only once the supervisor is closed.
      told = Promise.all([coming, told])
        .then(([event]) => void (this.#subscribers.has(tell) && listener(event)))
        .catch(() => {})
    }
    this.#subscribers.add(tell)
    const behind = after === undefined ? -1 : this.#seq - after
    if (behind < 0 || behind > this.#kept.length) tell(this.#snapshot())
    else for (const { event } of this.#kept.slice(this.#kept.length - behind)) tell(event)
    this.#attention.forEach(tell)
    return () => void this.#subscribers.delete(tell)
  }

  close(): void {
    this.#cancelSnapshot?.()
    this.#subscribers.clear()
  }

  #snapshot(): Promise<BideEvent> {
    const seq = this.#seq
    return this.#newest().then((sessions) => ({ type: 'snapshot', seq, sessions }))
  }

  /** Skips a number, so that no client from before counts as up to date. */
  #forget(): void {
    this.#seq += 1
    this.#kept = []
    this.#keptChars = 0
  }

  #keep(event: Numbered): void {
    const chars = JSON.stringify(event).length
    this.#kept.push({ event, chars })
    this.#keptChars += chars
    while (this.#kept.length > KEPT_EVENTS || this.#keptChars > KEPT_CHARS) {
      this.#keptChars -= this.#kept.shift()?.chars ?? 0
    }
    for (const tell of this.#subscribers) tell(event)
  }
}
