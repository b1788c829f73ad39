import { BideError } from '../contract/bide-error.js'
import type { Store } from '../contract/store.js'
import { keys } from './keys.js'

const FORMAT_VERSION = 1

/** Stamps a new store, and refuses one of a newer format before anything is written to it. */
export async function checkFormat(store: Store, dataDir: string): Promise<void> {
  const stored = store.get(keys.format)
  if (stored === undefined) return store.commit([{ key: keys.format, value: String(FORMAT_VERSION) }])
  if (Number(stored) === FORMAT_VERSION) return
  const cause = `${dataDir} holds data of format ${stored}, and this Bide reads only format ${FORMAT_VERSION}`
  throw new BideError('data_too_new', `${cause}; upgrade Bide, or choose another folder with --data.`)
}
