import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'
import type { RootDatabase } from 'lmdb'
import { DICTIONARY } from './dictionary.js'
import { noteStoreDescriptors } from './store-descriptors.js'

export type RawKey = (string | number | Buffer)[]

export interface LmdbFile {
  db: RootDatabase<string, RawKey>
  close(): Promise<void>
}

/** A shorter value gains nothing. */
const COMPRESS_FROM_BYTES = 120
/** More than LMDB's table of readers needs. */
const READER_TABLE_BYTES = 16 * 1024

/** LMDB would make it sparse and then map it, which on a full disk ends the process with SIGBUS. */
export function makeReaderTable(file: string): void {
  writeFileSync(file, Buffer.alloc(READER_TABLE_BYTES), { mode: 0o600 })
}

/**
 * lmdb hands each value to a thread of its own to be compressed, and that handing takes a sixth of a turn's end. With it
 * switched off, the thread that writes a value compresses it, as it does whenever it gets there first.
 */
function loadLmdb(): typeof import('lmdb') {
  const main = createRequire(import.meta.url).resolve('lmdb')
  const loadAsLmdb = createRequire(main)
  loadAsLmdb('node-gyp-build-optional-packages')(dirname(dirname(main))).compress = (): void => {}
  return loadAsLmdb('lmdb')
}

/** `path` is a folder that holds `data.mdb`, or with `isFile` the file itself. */
export function openLmdb(path: string, { durable = true, isFile = false } = {}): LmdbFile {
  const db = loadLmdb().open<string, RawKey>({
    path,
    noSubdir: isFile,
    encoding: 'string',
    compression: { threshold: COMPRESS_FROM_BYTES, dictionary: Buffer.from(DICTIONARY) },
    // With LMDB's defaults, a read could see a commit that is not yet on disk.
    overlappingSync: false,
    eventTurnBatching: false,
    noSync: !durable,
  })
  const forget = noteStoreDescriptors(isFile ? path : `${path}/data.mdb`)
  return { db, close: () => db.close().finally(forget) }
}

/** Puts a file on disk, or the names in a folder. */
export function flushPath(path: string): void {
  const fd = openSync(path, 'r')
  try {
    fsyncSync(fd)
  } finally {
    closeSync(fd)
  }
}
