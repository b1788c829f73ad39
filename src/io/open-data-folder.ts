import { closeSync, openSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { Store } from '../actors/contract/store.js'
import { lmdbStore } from './lmdb-store.js'
import { makeFolder } from './make-folder.js'
import { noteStoreDescriptors } from './store-descriptors.js'

const { tryLock } = createRequire(import.meta.url)('fs-native-extensions') as { tryLock(fd: number): boolean }

/** Opens the store of a data folder under a kernel lock, which a SIGKILL frees. LMDB alone would let two write. */
export function openDataFolder(dataDir: string, options?: { durable: boolean }): Store {
  let lock: number | undefined
  try {
    makeFolder(join(dataDir, 'store'))
    const held = (lock = openSync(join(dataDir, 'lock'), 'a', 0o600))
    if (!tryLock(held)) {
      const cure = 'use that one, stop it with `bide daemon stop`, or choose another folder with --data'
      throw new BideError('data_locked', `Another supervisor holds ${dataDir}; ${cure}.`)
    }
    const store = lmdbStore(join(dataDir, 'store'), options)
    const forget = noteStoreDescriptors(join(dataDir, 'store', 'data.mdb'))
    const release = (): void => {
      forget()
      closeSync(held)
    }
    return { ...store, close: () => store.close().finally(release) }
  } catch (cause) {
    if (lock !== undefined) closeSync(lock)
    if (cause instanceof BideError) throw cause
    if (/MDB_(INVALID|CORRUPTED|VERSION_MISMATCH)/.test(messageOf(cause))) {
      const cure = 'restore it from a backup, or move it away to start afresh'
      throw new BideError('data_unwritable', `${join(dataDir, 'store')} is damaged (${messageOf(cause)}); ${cure}.`, {
        cause,
      })
    }
    const cure = 'check its permissions and the free space, or choose another folder with --data'
    throw new BideError(
      'data_unwritable',
      `The data folder ${dataDir} cannot be written (${messageOf(cause)}); ${cure}.`,
      { cause },
    )
  }
}
