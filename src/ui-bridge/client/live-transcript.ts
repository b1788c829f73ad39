import type { Bide } from '../../actors/contract/api.js'
import type { BideEvent, Row } from '../../actors/contract/views.js'

const FIRST_PAGE = 200
const PAGE = 500

/** The newest rows of one session, without a gap. */
export class LiveTranscript {
  /** Undefined until the first page is here. A change makes a new array. */
  rows: readonly Row[] | undefined
  readonly #bide: Pick<Bide, 'transcript'>
  readonly #session: string
  readonly #onChange: () => void
  /** The rows that are committed while the first page is on its way. Null once it has come. */
  #early: Row[] | null = []
  #loadingEarlier: Promise<unknown> = Promise.resolve()

  constructor(bide: Pick<Bide, 'transcript'>, session: string, onChange: () => void) {
    this.#bide = bide
    this.#session = session
    this.#onChange = onChange
  }

  take(event: BideEvent): void {
    if (event.type === 'snapshot') this.#early = []
    if (event.type === 'removed' && event.id === this.#session) this.#show([])
    if (event.type !== 'session' || event.rows.length === 0) return
    if (event.session.id !== this.#session && event.session.name !== this.#session) return
    if (this.#early) this.#early.push(...event.rows)
    else this.#show(withRows(this.rows ?? [], event.rows))
  }

  /** Fetches the first page, if it is missing or out of date. */
  async load(): Promise<void> {
    if (!this.#early) return
    const early: Row[] = (this.#early = [])
    const { rows } = await this.#bide.transcript({ session: this.#session, limit: FIRST_PAGE })
    if (early !== this.#early) return
    this.#early = null
    this.#show(withRows(rows, early))
  }

  /** Calls that overlap, as those of a scroll do, fetch one page between them. */
  loadEarlier(all: boolean): Promise<void> {
    const asked = this.rows?.[0]?.seq
    const loading = this.#loadingEarlier.then(async () => {
      if (all || this.rows?.[0]?.seq === asked) await this.#fetchEarlier(all)
    })
    this.#loadingEarlier = loading.catch(() => {})
    return loading
  }

  async #fetchEarlier(all: boolean): Promise<void> {
    const pages: Row[][] = []
    const joinsAt = this.rows?.[0]?.seq ?? 1
    for (let before = joinsAt; before > 1 && (all || pages.length === 0); before = pages[0]?.[0]?.seq ?? 1)
      pages.unshift((await this.#bide.transcript({ session: this.#session, before, limit: PAGE })).rows)
    if (pages.length > 0 && this.rows?.[0]?.seq === joinsAt) this.#show(pages.flat().concat(this.rows))
  }

  #show(rows: readonly Row[]): void {
    this.rows = rows
    this.#onChange()
  }
}

/** A row that is written again replaces the one with its `seq`. */
function withRows(known: readonly Row[], written: readonly Row[]): Row[] {
  const rows = [...known]
  for (const row of written.toSorted((a, b) => a.seq - b.seq)) {
    const at = row.seq - (rows[0]?.seq ?? row.seq)
    if (at >= 0 && at <= rows.length) rows[at] = row
  }
  return rows
}
