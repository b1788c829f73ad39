import { BideError, messageOf } from '../contract/bide-error.js'
import type { Key, Store, Write } from '../contract/ports.js'
import { settingsSchema } from '../contract/settings.js'
import { Work } from '../host/work.js'
import { Directory } from './directory.js'
import { keys } from './keys.js'
import { erase, Ledger, put } from './ledger.js'
import { FORMAT, type Migration, MIGRATIONS } from './migrations.js'

/** The records of one transaction, so that a large store is never in memory at once. */
export const MIGRATION_BATCH = 200

/** The table that a migration has reached, and the last key of it that is done. */
interface Progress {
  table: number
  after?: Key
}

/** Stamps a new store, brings an older one up to today's format, and refuses a newer one before anything is written. */
export async function checkFormat(store: Store, dataDir: string): Promise<void> {
  const stamp = store.get(keys.format)
  if (stamp === undefined) return store.commit([put(keys.format, FORMAT)])
  const stored = Number(stamp)
  if (!Number.isInteger(stored) || stored < 1 || stored > FORMAT) {
    const cause = `${dataDir} holds data of format ${stamp}, and this Bide reads only formats up to ${FORMAT}`
    throw new BideError('data_too_new', `${cause}; upgrade Bide, or choose another folder with --data.`)
  }
  // What it sets aside stays among the store's warnings, so nobody need be told here.
  const ledger = new Ledger({ store, work: new Work(), problem() {}, onHealth() {} })
  const cutShort = store.get(keys.migration)
  for (const migration of MIGRATIONS) {
    if (migration.to > stored) await migrate(ledger, migration, { table: 0 })
    else if (migration.to === stored && cutShort) await migrate(ledger, migration, JSON.parse(cutShort) as Progress)
  }
  await moveRestoredSecrets(ledger)
  if (store.get(keys.staleSecrets) === undefined) return
  // With no room for the copy the store is still whole, and the next start tries again.
  await store.compact().then(
    () => ledger.commit([erase(keys.staleSecrets)]),
    () => {},
  )
}

/** A backup carries the secrets in it. */
async function moveRestoredSecrets(ledger: Ledger): Promise<void> {
  const carried = [...ledger.store.scan({ prefix: ['backedUp'] })]
  for (const { value } of carried) ledger.writing(() => ledger.store.secrets.keep(value))
  if (carried.length > 0) await ledger.commit([...carried.map(({ key }) => erase(key)), put(keys.staleSecrets, true)])
}

/**
 * Each batch is committed with how far it came, so a migration that is killed goes on from there and changes no record
 * twice. The new format is stamped with the first, so that an older Bide never opens a store that is half of each.
 */
async function migrate(ledger: Ledger, { to, tables }: Migration, from: Progress): Promise<void> {
  let progress = from
  for (let table = tables[progress.table]; table; table = tables[progress.table]) {
    const { prefix, upgrade } = table
    const batch = [...ledger.store.scan({ prefix, after: progress.after, limit: MIGRATION_BATCH })]
    const writes = batch.flatMap(({ key, value }): Write[] => {
      const id = String(key[1])
      try {
        return upgrade(id, JSON.parse(value) as never, ledger)
      } catch (error) {
        if (error instanceof BideError && error.code === 'store_failed') throw error
        if (key[0] === 'session') new Directory(ledger, () => settingsSchema.parse({})).quarantine(id, messageOf(error))
        else ledger.setAside(key, messageOf(error))
        return []
      }
    })
    const isLast = batch.length < MIGRATION_BATCH
    progress = isLast ? { table: progress.table + 1 } : { table: progress.table, after: batch.at(-1)?.key }
    const reached = progress.table < tables.length ? put(keys.migration, progress) : erase(keys.migration)
    await ledger.commit([...writes, put(keys.format, to), reached])
  }
}
