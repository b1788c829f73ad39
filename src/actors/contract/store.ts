/** Keys sort part by part, numbers by value, and a key sorts before every longer key that starts with it. */
export type Key = readonly (string | number)[]

/** A `value` of null removes the key. */
export interface Write {
  key: Key
  value: string | null
}

interface Range {
  /** Only keys that start with these parts. */
  prefix: Key
  /** Begin just past this key, in the direction of the scan. */
  after?: Key
  reverse?: boolean
  limit?: number
}

/** An ordered, durable map. Reads see only what is committed. */
export interface Store {
  get(key: Key): string | undefined
  scan(range: Range): Iterable<{ key: Key; value: string }>
  count(prefix: Key): number
  /** All or nothing. Resolves once it is on disk, in the order of the calls. Calls of one tick share a flush. */
  commit(writes: readonly Write[]): Promise<void>
  close(): Promise<void>
}
