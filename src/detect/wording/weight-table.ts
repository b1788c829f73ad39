// The weights are a hash table in one string, which is read in place, so a process's first verdict parses nothing.
// A row is four characters from a feature's key, and one for each of its weights.

const KEY_CHARS = 4
const ROW_CHARS = 8
const EMPTY = 32
/** The emptier the table, the sooner the search for an unknown feature ends. */
const ROWS_PER_FEATURE = 1.4
/** A weight is stored as its distance from this character, which keeps the table printable. */
const ZERO = 79
const MAX_WEIGHT = 46

const keyChar = (key: number, at: number): number => 48 + ((key >>> (8 + 6 * at)) & 63)
const firstRow = (key: number, tableChars: number): number => ((key & 0xffffff) * ROW_CHARS) % tableChars

/** Where the row of a feature starts, or -1. */
export function findRow(table: string, key: number): number {
  const first = keyChar(key, 0)
  for (let row = firstRow(key, table.length); ; row += ROW_CHARS) {
    if (row === table.length) row = 0
    const char = table.charCodeAt(row)
    if (char === EMPTY) return -1
    if (char !== first) continue
    let at = 1
    while (at < KEY_CHARS && table.charCodeAt(row + at) === keyChar(key, at)) at++
    if (at === KEY_CHARS) return row
  }
}

export function weightAt(table: string, row: number, label: number): number {
  return table.charCodeAt(row + KEY_CHARS + label) - ZERO
}

/** Builds the table from whole weights by key. */
export function packTable(weightsByKey: Map<number, number[]>): string {
  const rows = Array.from({ length: Math.ceil(weightsByKey.size * ROWS_PER_FEATURE) }, () => '')
  for (const [key, weights] of weightsByKey) {
    let at = firstRow(key, rows.length * ROW_CHARS) / ROW_CHARS
    while (rows[at]) at = (at + 1) % rows.length
    rows[at] = String.fromCharCode(
      ...Array.from({ length: KEY_CHARS }, (_, char) => keyChar(key, char)),
      ...weights.map((weight) => ZERO + Math.max(-MAX_WEIGHT, Math.min(MAX_WEIGHT, weight))),
    )
  }
  return rows.map((row) => row || String.fromCharCode(EMPTY).repeat(ROW_CHARS)).join('')
}
