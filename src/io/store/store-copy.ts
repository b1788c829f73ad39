import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Key, Store, Write } from '../../actors/contract/ports.js'
import { flushPath, type LmdbFile, makeReaderTable, openLmdb, type RawKey } from './lmdb-file.js'

/** Copied between two turns of the event loop, so that the bridge keeps answering. */
const CHUNK = { records: 2000, chars: 4_000_000 }

type Source = Pick<Store, 'get' | 'scan'>

export function removeCopy(file: string): void {
  for (const path of [file, `${file}-lock`]) rmSync(path, { force: true })
}

/**
 * A store's records, written into a new file while the store goes on taking commits. LMDB's own copy would keep each
 * page half empty, and the keys of deleted records in its branches.
 */
export class StoreCopy {
  readonly file: LmdbFile
  isInPlace = false
  readonly #changed = new Map<string, Key>()

  constructor(
    private readonly source: Source,
    private readonly path: string,
  ) {
    removeCopy(path)
    writeFileSync(path, '', { mode: 0o600 })
    makeReaderTable(`${path}-lock`)
    this.file = openLmdb(path, { durable: false, isFile: true })
  }

  /** The store must tell it of every commit from now on. */
  note(writes: readonly Write[]): void {
    for (const { key } of writes) this.#changed.set(JSON.stringify(key), key)
  }

  async fill(): Promise<void> {
    const { db } = this.file
    for (let after: Key | undefined, more = true; more; await nextTurn()) {
      const chunk: { key: Key; value: string }[] = []
      let chars = 0
      for (const record of this.source.scan({ prefix: [], after, limit: CHUNK.records })) {
        chunk.push(record)
        if ((chars += record.value.length) > CHUNK.chars) break
      }
      db.transactionSync(() => chunk.forEach(({ key, value }) => db.putSync(key as RawKey, value, { append: true })))
      after = chunk.at(-1)?.key
      more = chunk.length > 0
    }
    const handle = await open(this.path)
    await handle.sync().finally(() => handle.close())
  }

  /** Makes it the store as it stands, and `more`, and moves it into place. No commit may be under way. */
  finish(target: string, more: Write[]): void {
    const { db } = this.file
    const changed = Array.from(this.#changed.values(), (key) => ({ key, value: this.source.get(key) ?? null }))
    db.transactionSync(() => {
      for (const { key, value } of [...changed, ...more]) {
        if (value === null) db.removeSync(key as RawKey)
        else db.putSync(key as RawKey, value)
      }
    })
    flushPath(this.path)
    renameSync(this.path, target)
    this.isInPlace = true
    flushPath(dirname(target))
  }

  async close(): Promise<void> {
    await this.file.close()
    removeCopy(this.path)
  }
}
