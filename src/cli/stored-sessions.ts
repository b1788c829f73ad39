import type { Params } from '../actors/contract/params.js'
import type { Store } from '../actors/contract/ports.js'
import { settingsSchema } from '../actors/contract/settings.js'
import type { SessionView } from '../actors/contract/views.js'
import { Work } from '../actors/host/work.js'
import { Directory } from '../actors/store/directory.js'
import { checkFormat } from '../actors/store/format.js'
import { Ledger } from '../actors/store/ledger.js'
import { AT_WORK_TAGS } from '../daemon/find-daemon.js'
import { withStartLock } from '../daemon/start-lock.js'
import { openDataFolder } from '../io/store/open-data-folder.js'

interface Stored {
  sessions: SessionView[]
  /** Some session is at work, whether or not it fits the filter. */
  hasWork: boolean
}

/**
 * Reads the sessions in this process, which is several times quicker than starting a daemon to ask. Undefined if the
 * folder is held or anything in it is amiss, since a daemon deals with that and has the words for it.
 */
export function readStoredSessions(dataDir: string, filter: Params<'list'>, most: number): Promise<Stored | undefined> {
  return withStore(dataDir, (store) => listWhole(store, filter, most)).catch(() => undefined)
}

function listWhole(store: Store, { inbox, status }: Params<'list'>, most: number): Stored | undefined {
  if (store.count(['damaged']) > 0) return undefined
  // The ledger reports damage before it writes to set it aside.
  const problem = (text: string): never => {
    throw new Error(text)
  }
  // A list shows when each deadline is, and not what the settings make of it.
  const settings = settingsSchema.parse({})
  const directory = new Directory(new Ledger({ store, work: new Work(), problem, onHealth() {} }), () => settings)
  const tag = inbox ? 'inbox' : status ? (`status:${status}` as const) : 'all'
  const { items } = directory.page(tag, Math.min(most, store.count(['tag', tag])))
  return { sessions: items, hasWork: AT_WORK_TAGS.some((each) => store.count(['tag', each]) > 0) }
}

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
