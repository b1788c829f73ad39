import type { Bide } from '../actors/contract/api.js'
import type { Row } from '../actors/contract/views.js'

/** A session's rows after `after`, oldest first, a page at a time. */
export async function* readRows(bide: Bide, session: string, after = 0): AsyncGenerator<Row> {
  for (let seq = after; ;) {
    const { rows, rowCount } = await bide.transcript({ session, after: seq, limit: 500 })
    yield* rows
    seq = rows.at(-1)?.seq ?? rowCount
    if (seq >= rowCount) return
  }
}
