import type { Bide } from '../../actors/contract/api.js'
import type { BideEvent, SessionView } from '../../actors/contract/views.js'

const PAGE = 500

/** Every session, from the newest that a subscription begins with, the pages of the rest, and each commit since. */
export class LiveSessionList {
  loaded: 'nothing' | 'newest' | 'inbox' | 'all' = 'nothing'
  readonly #bide: Pick<Bide, 'list'>
  readonly #onChange: () => void
  readonly #byId = new Map<string, SessionView>()
  #sorted: SessionView[] | undefined
  /** The sessions heard of since the last snapshot. An event is newer than a page of the list that crossed it. */
  #heard = new Set<string>()
  /** Where the list goes on, until it has been read to its end. */
  #cursor: string | null = null

  constructor(bide: Pick<Bide, 'list'>, onChange: () => void) {
    this.#bide = bide
    this.#onChange = onChange
  }

  /** Newest first, and the same array until a session changes. */
  get all(): readonly SessionView[] {
    return (this.#sorted ??= [...this.#byId.values()].sort(
      (a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1),
    ))
  }

  take(event: BideEvent): void {
    if (event.type === 'snapshot') {
      this.#heard = new Set()
      this.#cursor = event.sessions.next
      if (this.loaded === 'nothing') this.loaded = 'newest'
      this.#add(event.sessions.items, event.sessions.next === null)
    } else if (event.type === 'session') {
      this.#heard.delete(event.session.id)
      this.#add([event.session])
    } else if (event.type === 'removed') {
      this.#heard.add(event.id)
      this.#byId.delete(event.id)
      this.#add([])
    }
  }

  /** An old session's question must not wait behind thousands that need nobody, so the inbox is fetched first. */
  async load(): Promise<void> {
    if (this.#cursor === null) return
    const heard = this.#heard
    for (const query of [{ inbox: true }, { cursor: this.#cursor }]) {
      for (let cursor: string | null | undefined = query.cursor; cursor !== null;) {
        const { items, next } = await this.#bide.list({ ...query, cursor, limit: PAGE })
        if (heard !== this.#heard) return
        cursor = next
        if (next === null && this.loaded === 'newest') this.loaded = 'inbox'
        this.#add(items, next === null && !query.inbox)
      }
    }
  }

  #add(sessions: SessionView[], isLastPage = false): void {
    for (const session of sessions) {
      if (!this.#heard.has(session.id)) this.#byId.set(session.id, session)
      this.#heard.add(session.id)
    }
    if (isLastPage) {
      for (const id of this.#byId.keys()) if (!this.#heard.has(id)) this.#byId.delete(id)
      this.#cursor = null
      this.loaded = 'all'
    }
    this.#sorted = undefined
    this.#onChange()
  }
}
