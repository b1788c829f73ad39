import { openLmdb } from '../../dist/io/store/lmdb-file.js'
import { scratchFolder } from './scratch-folder.mjs'

/** LMDB as Bide sets it up, with nothing around it: a commit resolves once it is flushed. */
export function bareStore() {
  const { db, close } = openLmdb(scratchFolder())
  return {
    commit: (writes) =>
      db.batch(() => {
        for (const { key, value } of writes) void (value === null ? db.remove(key) : db.put(key, value))
      }),
    close,
  }
}
