import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Settings } from '../../actors/contract/settings.js'
import { replaceFile } from '../../io/settings/replace-file.js'
import { inDataFolder } from './in-data-folder.js'

/** How a daemon is started. */
export interface DaemonPlan {
  /** It wakes only the sessions that it is asked about, and exits with its last client. */
  transient: boolean
  /** By default the port of the last daemon, or a free one. */
  port?: number
  listen?: string
  /** The settings from flags and variables, which outrank the config file. */
  overrides: Partial<Settings>
}

/** What a daemon leaves in its data folder, for clients and for the next daemon. */
export interface Address extends DaemonPlan {
  url: string
  port: number
  /** It stays after the daemon has gone, so only an answer on `url` proves that there is one. */
  pid: number
}

const fileIn = (dataDir: string): string => join(dataDir, 'daemon.json')

/** Nothing in the file is precious, so a damaged one counts as none. */
export function readAddress(dataDir: string): Address | undefined {
  try {
    const address: Address = JSON.parse(readFileSync(fileIn(dataDir), 'utf8'))
    return URL.canParse(address.url) && Number.isInteger(address.port) ? address : undefined
  } catch {
    return undefined
  }
}

export function writeAddress(dataDir: string, address: Address): void {
  inDataFolder(dataDir, () => replaceFile(fileIn(dataDir), `${JSON.stringify(address)}\n`))
}
