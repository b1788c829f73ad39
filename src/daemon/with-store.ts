import type { Store } from '../actors/contract/store.js'
import { checkFormat } from '../actors/store/format.js'
import { openDataFolder } from '../io/store/open-data-folder.js'
import { withStartLock } from './with-start-lock.js'

/** Opens the store in this process for one look. It is refused as a daemon would be, also while a daemon holds it. */
export function withStore<Result>(dataDir: string, look: (store: Store) => Result): Promise<Result> {
  // Without the lock, a daemon that started at this instant would find the folder held.
  return withStartLock(dataDir, async () => {
    const store = openDataFolder(dataDir)
    try {
      await checkFormat(store, dataDir)
      return look(store)
    } finally {
      await store.close()
    }
  })
}
