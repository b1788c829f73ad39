import type { SessionContext } from '../../machines/session/context.js'
import { BideError } from '../contract/bide-error.js'
import type { Store, Write } from '../contract/ports.js'
import type { Row } from '../contract/views.js'
import type { Host } from '../host/host.js'
import { filterOf } from './gram-filter.js'
import { keys } from './keys.js'
import { erase } from './ledger.js'
import { joinPacks, lastIn, type Pack, packsAfter, rowsIn } from './row-packs.js'

/** Fewer rows are read as quickly as their filter. */
const FEWEST_ROWS = 8
/** A span ends with the pack that takes its JSON past this, so that making its filter keeps nobody waiting. */
const SPAN_CHARS = 256_000

/** The rows of a session above `after` and up to `last`. With no filter, they must be read. */
export interface Span {
  after: number
  last: number
  filter?: string
}

/** Bide's own messages and decisions are left out, as the same words stand in every session. */
export function searchedText(row: Row): string {
  if (row.kind === 'decision' || row.kind === 'unknown' || ('hidden' in row && row.hidden)) return ''
  if (row.kind === 'tool') return `${row.name} ${row.summary}\n${row.diff ?? ''}\n${row.output ?? ''}`
  return row.kind !== 'message' || ['user', 'agent', 'event'].includes(row.from) ? row.text : ''
}

/** The spans that have a filter, from the first row on and without a gap. A damaged one ends them. */
export function filteredSpans(store: Store, id: string): Span[] {
  const spans: Span[] = []
  for (let after = 0; ;) {
    const value = store.get(keys.filter(id, after)) ?? ''
    const [head, last] = /^(\d+) (?=.)/s.exec(value) ?? []
    if (!head || Number(last) <= after) return spans
    spans.push({ after, last: Number(last), filter: value.slice(head.length) })
    after = Number(last)
  }
}

/** Marks a session to be indexed, so that this is done also if the supervisor ends first. */
export function markUnindexed({ id, rows }: SessionContext): Write[] {
  return rows < FEWEST_ROWS ? [] : [{ key: keys.unindexed(id), value: '' }]
}

/** Only an open tool call, and the text that may prove to be the turn's reply, are ever written again. A packed row must not be. */
function lastFinalRow({ rows, openTools, turn }: SessionContext): number {
  return Math.min(rows + 1, turn?.said?.seq ?? Infinity, ...openTools.map(({ seq }) => seq)) - 1
}

/**
 * Makes the filters by which a search leaves most rows unread. A session is indexed when it stops being live, as when its
 * engine is parked, so a turn pays nothing, and only the sessions that have a process have many rows without a filter.
 */
export class SearchIndex {
  #done: Promise<void> = Promise.resolve()

  constructor(private readonly host: Host) {}

  /** Takes up the sessions that a migration or an earlier supervisor left marked. */
  resume(): void {
    for (const { key } of this.host.ledger.store.scan({ prefix: ['unindexed'] })) this.add(String(key[1]))
  }

  /** Indexes a session if it is marked, after those that were added before. If that fails, the mark stays. */
  add(id: string): void {
    const { queue, sessions } = this.host
    const index = async (from?: number): Promise<void> => {
      // In the session's own queue, no filter can be written after its deletion.
      const next = await queue.enqueue(id, () => this.#indexSpan(id, from))
      if (next !== null) await index(next)
    }
    this.#done = this.#done
      .then(() => index())
      .catch((error: unknown) => {
        // The ledger tells of a store that fails.
        if (!(error instanceof BideError)) this.host.noteFailure(sessions, id, error)
      })
  }

  /** Filters and packs one span, by default the last one anew with the rows since. Gives where the next begins, or null. */
  async #indexSpan(id: string, from: number | undefined): Promise<number | null> {
    const { ledger, directory } = this.host
    if (ledger.store.get(keys.unindexed(id)) === undefined) return null
    const context = directory.record(id)?.snapshot.context
    const after = from ?? filteredSpans(ledger.store, id).at(-1)?.after ?? 0
    const lastFinal = context ? lastFinalRow(context) : 0
    const texts: string[] = []
    const packs: Pack[] = []
    let [last, chars] = [after, 0]
    for (const pack of packsAfter(ledger.store, id, after)) {
      if (lastIn(pack) > lastFinal || chars >= SPAN_CHARS) break
      const rows = rowsIn(pack).map(({ key, json }) => ledger.parse<Row>(key, json))
      for (const row of rows) if (row) texts.push(searchedText(row))
      if (!rows.includes(undefined)) packs.push(pack)
      last = lastIn(pack)
      chars += pack.value.length
    }
    const hasMore = chars >= SPAN_CHARS
    const made = last > after ? [{ key: keys.filter(id, after), value: `${last} ${filterOf(texts)}` }] : []
    await ledger.commit([...made, ...joinPacks(packs), ...(hasMore ? [] : [erase(keys.unindexed(id))])])
    return hasMore ? last : null
  }
}
