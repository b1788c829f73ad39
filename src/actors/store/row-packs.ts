import type { Key, Store, Write } from '../contract/ports.js'
import { keys } from './keys.js'
import { erase } from './ledger.js'

// A pack is the JSON of consecutive rows, one a line, under the key of the last. A row that is just written is a pack of one.

/** As far as the store's compression looks back. */
const PACK_CHARS = 64_000

export interface Pack {
  key: Key
  value: string
}

interface StoredRow {
  seq: number
  /** That of its pack. */
  key: Key
  json: string
}

export const lastIn = ({ key }: Pack): number => Number(key[2])

export function rowsIn(pack: Pack): StoredRow[] {
  const lines = pack.value.split('\n')
  return lines.map((json, index) => ({ seq: lastIn(pack) - lines.length + 1 + index, key: pack.key, json }))
}

export const packsAfter = (store: Store, id: string, seq: number): Iterable<Pack> =>
  store.scan({ prefix: ['row', id], after: keys.row(id, seq) })

/** Oldest first. */
export function* rowsAfter(store: Store, id: string, seq: number): Generator<StoredRow> {
  for (const pack of packsAfter(store, id, seq)) yield* rowsIn(pack).filter((row) => row.seq > seq)
}

/** Newest first. */
export function* rowsBefore(store: Store, id: string, seq = Infinity): Generator<StoredRow> {
  const [newest] = seq === Infinity ? [] : packsAfter(store, id, seq - 1)
  const range = { prefix: ['row', id], reverse: true, ...(newest && { after: keys.row(id, lastIn(newest) + 1) }) }
  for (const pack of store.scan(range))
    yield* rowsIn(pack)
      .filter((row) => row.seq < seq)
      .reverse()
}

/**
 * The writes that join packs into larger ones, which compress better, fill their pages and are quicker to search. None of
 * their rows may ever be written again.
 */
export function joinPacks(packs: Pack[]): Write[] {
  const runs: Pack[][] = []
  let [chars, last] = [Infinity, 0]
  for (const pack of packs) {
    // A row that was set aside leaves a gap.
    if (chars >= PACK_CHARS || rowsIn(pack)[0]?.seq !== last + 1) {
      runs.push([])
      chars = 0
    }
    runs.at(-1)?.push(pack)
    chars += pack.value.length
    last = lastIn(pack)
  }
  return runs
    .filter((run) => run.length > 1)
    .flatMap((run) => {
      const joined = run.map(({ value }) => value).join('\n')
      return run.map(({ key }, index) => (index < run.length - 1 ? erase(key) : { key, value: joined }))
    })
}
