import { isDeepStrictEqual } from 'node:util'
import type { Bide } from '../../actors/contract/api.js'
import { MAX_PAGE } from '../../actors/contract/params.js'
import type { Row, SessionView } from '../../actors/contract/views.js'
import type { BrokenPromise, Memory } from './commit.js'

const AUDITED = ['hold', 'probe', 'surface']

/** JSON has no `undefined`, so what was stored is compared with what would be. */
const isSame = (first: unknown, second: unknown): boolean =>
  isDeepStrictEqual(first, second) || JSON.stringify(first) === JSON.stringify(second)

async function readRows(bide: Bide, session: string): Promise<Row[]> {
  const all: Row[] = []
  for (;;) {
    const { rows, rowCount } = await bide.transcript({ session, after: all.at(-1)?.seq ?? 0, limit: MAX_PAGE })
    all.push(...rows)
    if (rows.length === 0 || rows.at(-1)?.seq === rowCount) return all
  }
}

/** Reads a session back, and compares it with all that was published about it, also by an earlier supervisor. */
export async function checkStored(bide: Bide, { view, rows: published }: Memory): Promise<BrokenPromise[]> {
  const session = view.id
  const broken: BrokenPromise[] = []
  const note = (promise: BrokenPromise['promise'], text: string): number =>
    broken.push({ promise, sessionId: session, text })

  const stored = await bide.get({ session })
  const changed = (Object.keys(view) as (keyof SessionView)[]).filter((key) => !isSame(view[key], stored[key]))
  if (changed.length > 0)
    note('P4', `The stored session differs from the last one published, in ${changed.join(', ')}.`)

  const rows = await readRows(bide, session)
  if (rows.length !== stored.rowCount) note('P5', `The transcript has ${rows.length} of its ${stored.rowCount} rows.`)
  const altered = rows.find((row) => !isSame(published.get(row.seq) ?? row, row))
  if (altered) note('P5', `The stored row ${altered.seq} differs from the one published.`)

  const decisions = rows.filter((row) => row.kind === 'decision' && AUDITED.includes(row.outcome)).length
  const { total } = (await bide.audit({ session, limit: 1 })).totals
  if (total !== decisions) note('P6', `The audit lists ${total} of the ${decisions} holds, probes and surfaces.`)
  return broken
}
