import { closeSync, existsSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Store } from '../../actors/contract/ports.js'
import { makeFolder, tryLock } from '../files.js'
import { findStoreDamage } from './find-store-damage.js'
import { makeReaderTable } from './lmdb-file.js'
import { lmdbStore } from './lmdb-store.js'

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
    const store = openStore(join(dataDir, 'store'), options)
    const removal = removalOf(dataDir)
    const commit: Store['commit'] = (writes) => {
      const error = removal()
      return error ? Promise.reject(error) : store.commit(writes)
    }
    return { ...store, commit, close: () => store.close().finally(() => closeSync(held)) }
  } catch (cause) {
    if (lock !== undefined) closeSync(lock)
    if (cause instanceof BideError) throw cause
    const cure = 'check its permissions and the free space, or choose another folder with --data'
    throw new BideError(
      'data_unwritable',
      `The data folder ${dataDir} cannot be written (${messageOf(cause)}); ${cure}.`,
      { cause },
    )
  }
}

/** A file that an open store keeps open, so that no other can get its inode. */
export const storeMark = (dataDir: string): string => join(dataDir, 'store', 'lock.mdb')

/** Tells whether the store that is open now has since been removed. LMDB would go on writing to a file with no name. */
export function removalOf(dataDir: string): () => BideError | undefined {
  const file = storeMark(dataDir)
  const inode = (): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino
  const opened = inode()
  const cause = `The data folder ${dataDir} was removed, so Bide can neither store anything nor hear its agents`
  const cure = 'put it back, or run `bide daemon stop`, which ends them too'
  return () => (inode() === opened ? undefined : new BideError('store_failed', `${cause}; ${cure}.`))
}

function openStore(folder: string, options?: { durable: boolean }): Store {
  const [data, readers] = [join(folder, 'data.mdb'), join(folder, 'lock.mdb')]
  // A first start that is killed can leave an empty file. This mark tells that from a store which was cut to nothing.
  const beingMade = join(folder, 'being-made')
  if (existsSync(beingMade) && statSync(data, { throwIfNoEntry: false })?.size === 0) rmSync(data)
  const missing = [data, readers].filter((file) => !existsSync(file))
  const damage = missing.includes(data) ? undefined : findStoreDamage(data)
  if (damage) throw damaged(folder, `data.mdb ${damage}`)
  try {
    if (missing.includes(data)) writeFileSync(beingMade, '')
    if (missing.includes(readers)) makeReaderTable(readers)
    return lmdbStore(folder, options)
  } catch (cause) {
    // A file that was only half made would be taken for a damaged one at the next start.
    for (const file of missing) rmSync(file, { force: true })
    throw /MDB_(INVALID|CORRUPTED|VERSION_MISMATCH)/.test(messageOf(cause)) ? damaged(folder, messageOf(cause)) : cause
  } finally {
    rmSync(beingMade, { force: true })
  }
}

function damaged(folder: string, how: string): BideError {
  const cure = 'restore it from a backup, or move it away to start afresh'
  return new BideError('data_damaged', `${folder} is damaged (${how}), and was left as it is; ${cure}.`)
}
