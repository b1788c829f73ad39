import type { Row } from 'bide/client'
import { useEffect, useRef, useState } from 'preact/hooks'
import { bide, connection, onEvent } from '../state/daemon-link.js'
import { attempt } from '../state/toast.js'

const FIRST_PAGE = 200
const PAGE = 500

export interface LoadedTranscript {
  /** The newest rows, without a gap. Null until the first page is here. */
  rows: readonly Row[] | null
  /** Fetches the page before the first row, or with `all` everything back to the start. */
  loadEarlier(all?: boolean): Promise<void>
}

/** Follows one session's rows. Give the component a key, as the session must not change. */
export function useTranscript(session: string): LoadedTranscript {
  const [rows, setRows] = useState<readonly Row[] | null>(null)
  const loading = useRef<Promise<unknown> | null>(null)
  const firstSeq = useRef(1)
  firstSeq.current = rows?.[0]?.seq ?? 1

  useEffect(() => {
    // Rows that are committed while the first page is on its way.
    let early: Row[] | null = []
    const start = async (): Promise<void> => {
      early = []
      const page = await bide().transcript({ session, limit: FIRST_PAGE })
      setRows(withRows(page.rows, early ?? []))
      early = null
    }
    // A first page that was lost with the connection is asked for again.
    const stopAsking = connection.subscribe((state) => state === 'open' && early && void attempt(start))
    const stopListening = onEvent((event) => {
      if (event.type === 'snapshot') void attempt(start)
      if (event.type !== 'session' || event.session.id !== session || event.rows.length === 0) return
      if (early) early.push(...event.rows)
      else setRows((known) => known && withRows(known, event.rows))
    })
    return () => {
      stopAsking()
      stopListening()
    }
  }, [])

  const fetchEarlier = async (all: boolean): Promise<void> => {
    const pages: Row[][] = []
    const joinsAt = firstSeq.current
    let before = joinsAt
    while (before > 1 && (all || pages.length === 0)) {
      const page = (await bide().transcript({ session, before, limit: PAGE })).rows
      pages.unshift(page)
      before = page[0]?.seq ?? 1
    }
    firstSeq.current = before
    if (pages.length > 0) setRows((known) => (known?.[0]?.seq === joinsAt ? pages.flat().concat(known) : known))
  }
  const loadEarlier = async (all = false): Promise<void> => {
    if (loading.current && !all) return
    await loading.current
    await (loading.current = attempt(() => fetchEarlier(all)))
    loading.current = null
  }
  return { rows, loadEarlier }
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
