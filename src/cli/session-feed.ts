import type { Bide } from '../actors/contract/api.js'
import type { BideEvent, Row, SessionView } from '../actors/contract/views.js'
import type { Client } from '../ui-bridge/client/client-of.js'

/** A session's rows after `after`, oldest first, a page at a time. */
export async function* readRows(bide: Bide, session: string, after = 0): AsyncGenerator<Row> {
  for (let seq = after; ;) {
    const { rows, rowCount } = await bide.transcript({ session, after: seq, limit: 500 })
    yield* rows
    seq = rows.at(-1)?.seq ?? rowCount
    if (seq >= rowCount) return
  }
}

export interface Update {
  session: SessionView
  rows: Row[]
}

/**
 * The commits of one session, for a command to take one at a time. It listens from the moment that it is made, so make
 * it before the action whose effects it must not miss.
 */
export class SessionFeed {
  readonly #bide: Client
  #events: BideEvent[] = []
  #id: string | undefined
  #hadSnapshot = false
  #failure: Error | undefined
  #wake = (): void => {}

  constructor(bide: Client) {
    this.#bide = bide
    bide.subscribe((event) => {
      if (this.#isWanted(event)) this.#events.push(event)
      this.#hadSnapshot = true
      this.#wake()
    })
    bide.onConnection((_, error) => error && this.fail(error))
  }

  /** From now on it gives only this session, and never as it was before it looked like this. */
  follow(session: SessionView): void {
    this.#id = session.id
    const isOlder = (view: SessionView): boolean =>
      view.updatedAt < session.updatedAt || view.rowCount < session.rowCount
    this.#events = this.#events
      .filter((event) => this.#isWanted(event))
      .map((event) => (event.type === 'session' && isOlder(event.session) ? { ...event, session } : event))
  }

  fail(error: Error): void {
    this.#failure = error
    this.#wake()
  }

  /** The next commit, or nothing once `signal` aborts. After a gap that is too long to replay, it has no rows. */
  async next(signal?: AbortSignal): Promise<Update | undefined> {
    const wake = (): void => this.#wake()
    signal?.addEventListener('abort', wake)
    while (this.#events.length === 0 && !this.#failure && !signal?.aborted) {
      await new Promise<void>((resolve) => (this.#wake = resolve))
    }
    signal?.removeEventListener('abort', wake)
    if (signal?.aborted) return undefined
    const event = this.#events.shift()
    if (!event) throw this.#failure
    if (event.type === 'session') return event
    // The answer is newer than every event that came before it. For a session that was deleted it is the error.
    const session = await this.#bide.get({ session: this.#id ?? '' })
    this.follow(session)
    return { session, rows: [] }
  }

  #isWanted(event: BideEvent): boolean {
    // The first snapshot is older than the action that is followed. A later one stands for commits that were missed.
    if (event.type === 'snapshot') return this.#hadSnapshot
    const id = event.type === 'session' ? event.session.id : event.type === 'removed' ? event.id : undefined
    return id !== undefined && (this.#id === undefined || id === this.#id)
  }
}
