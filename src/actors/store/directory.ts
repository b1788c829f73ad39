import type { SessionSettings } from '../../machines/session/context.js'
import { type Session, sessionOf } from '../../machines/session/modes.js'
import { BideError, messageOf } from '../contract/bide-error.js'
import type { Page, Row, SessionView } from '../contract/views.js'
import type { Tag } from '../extension.js'
import { viewOf } from '../host/session-view.js'
import { keys } from './keys.js'
import { erase, type Ledger } from './ledger.js'
import { rowsAfter, rowsBefore } from './row-packs.js'
import type { SessionRecord } from './session-record.js'

/** A page stops early once it is this large, so that a few huge rows cannot make a huge answer. */
const PAGE_CHARS = 2_000_000

export function cursorNumber(cursor: string): number {
  if (/^\d{1,15}$/.test(cursor)) return Number(cursor)
  throw new BideError(
    'invalid_argument',
    'That cursor is not one that Bide gave; pass the `next` of the previous page.',
  )
}

/** Reads the sessions as they were last committed. Nothing is cached, so an idle session costs no memory. */
export class Directory {
  readonly #ledger: Ledger
  readonly #settings: () => SessionSettings

  constructor(ledger: Ledger, settings: () => SessionSettings) {
    this.#settings = settings
    this.#ledger = ledger
  }

  record(id: string): SessionRecord | undefined {
    const text = this.#ledger.store.get(keys.session(id))
    if (text === undefined) return undefined
    const record = this.#ledger.parse<SessionRecord>(keys.session(id), text)
    if (record?.snapshot?.context?.id === id && record.engine && Array.isArray(record.tags)) return record
    if (record) this.#ledger.setAside(keys.session(id), 'it is not the record of a session')
    this.#unindex(id)
    return undefined
  }

  context(id: string): Session | undefined {
    const record = this.record(id)
    return record && sessionOf(record.snapshot)
  }

  view(id: string): SessionView | undefined {
    const record = this.record(id)
    try {
      return record && viewOf(record.snapshot, this.#settings())
    } catch (error) {
      this.quarantine(id, messageOf(error))
      return undefined
    }
  }

  /** Sets a session's record aside, and takes it out of the indexes. Its transcript stays. */
  quarantine(id: string, why: string): void {
    this.#ledger.setAside(keys.session(id), why)
    this.#unindex(id)
  }

  #unindex(id: string): void {
    const { store } = this.#ledger
    const indexed = [...store.scan({ prefix: ['tag'] }), ...store.scan({ prefix: ['due'] })]
    this.#ledger.commitSoon(
      indexed.filter(({ key, value }) => value === id || key[2] === id).map(({ key }) => erase(key)),
    )
  }

  resolve(session: string): string {
    const { store } = this.#ledger
    if (store.get(keys.session(session)) !== undefined) return session
    const named = store.get(keys.name(session))
    if (named !== undefined) return named
    const following = store.scan({ prefix: ['session'], after: keys.session(session), limit: 2 })
    const [first, second] = Array.from(following, ({ key }) => String(key[1])).filter((id) => id.startsWith(session))
    if (first === undefined) throw unknownSession(session)
    if (second === undefined) return first
    throw new BideError('ambiguous_session', `More than one session's id starts with "${session}"; give more of it.`)
  }

  tagged(tag: Tag): string[] {
    return Array.from(this.#ledger.store.scan({ prefix: ['tag', tag] }), ({ value }) => value)
  }

  page(tag: Tag, limit: number, cursor?: string): Page<SessionView> {
    const after = cursor === undefined ? {} : { after: keys.tag(tag, cursorNumber(cursor)) }
    const found = [...this.#ledger.store.scan({ prefix: ['tag', tag], reverse: true, limit: limit + 1, ...after })]
    const items = found.slice(0, limit).flatMap(({ value }) => this.view(value) ?? [])
    return { items, next: found.length > limit ? String(found[limit - 1]?.key[2]) : null }
  }

  row(id: string, seq: number): Row | undefined {
    const [found] = rowsAfter(this.#ledger.store, id, seq - 1)
    return found?.seq === seq ? this.#ledger.parse<Row>(found.key, found.json) : undefined
  }

  rows(id: string, { after, before, limit }: { after?: number; before?: number; limit: number }): Row[] {
    const { store } = this.#ledger
    const reverse = after === undefined
    const rows: Row[] = []
    let chars = 0
    for (const { seq, key, json } of reverse ? rowsBefore(store, id, before) : rowsAfter(store, id, after)) {
      const isFull = rows.length >= limit || (rows.length > 0 && chars + json.length > PAGE_CHARS)
      if (isFull || seq >= (before ?? Infinity)) break
      chars += json.length
      const text = 'This row could not be read, and was set aside.'
      rows.push(this.#ledger.parse<Row>(key, json) ?? { seq, at: 0, turn: 0, kind: 'notice', topic: 'damage', text })
    }
    return reverse ? rows.reverse() : rows
  }
}

export function unknownSession(session: string): BideError {
  return new BideError('unknown_session', `There is no session "${session}"; \`bide ls\` lists them.`)
}
