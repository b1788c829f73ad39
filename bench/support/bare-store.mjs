import { open } from 'lmdb'
import { scratchFolder } from './scratch-folder.mjs'

/** LMDB with nothing of Bide's around it, and as durable: a commit resolves once it is flushed. */
export function bareStore() {
  const db = open({ path: scratchFolder(), encoding: 'string', overlappingSync: false, eventTurnBatching: false })
  return {
    commit: (writes) =>
      db.batch(() => {
        for (const { key, value } of writes) void (value === null ? db.remove(key) : db.put(key, value))
      }),
    close: () => db.close(),
  }
}
