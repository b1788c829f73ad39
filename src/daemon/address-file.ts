import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Settings } from '../actors/contract/settings.js'
import type { FleetOptions } from '../features/fleet/nats/fleet-options.js'

/** How a daemon is started. */
export interface DaemonPlan {
  /** It wakes only the sessions that it is asked about, and exits with its last client. */
  transient: boolean
  /** By default the port of the last daemon, or a free one. */
  port?: number
  listen?: string
  /** The settings from flags and variables, which outrank the config file. */
  overrides: Partial<Settings>
  fleet?: FleetOptions
}

/** What a daemon leaves in its data folder, for clients and for the next daemon. */
export interface Address extends DaemonPlan {
  url: string
  port: number
  /** It stays after the daemon has gone, so only an answer on `url` proves that there is one. */
  pid: number
}

export const ADDRESS_FILE = 'daemon.json'
export const TOKEN_FILE = 'token'

/** Nothing in the file is precious, so a damaged one counts as none. */
export function readAddress(dataDir: string): Address | undefined {
  try {
    const address: Address = JSON.parse(readFileSync(join(dataDir, ADDRESS_FILE), 'utf8'))
    return URL.canParse(address.url) && Number.isInteger(address.port) ? address : undefined
  } catch {
    return undefined
  }
}

/** Empty if there is none. */
export function readToken(dataDir: string): string {
  try {
    return readFileSync(join(dataDir, TOKEN_FILE), 'utf8').trim()
  } catch {
    return ''
  }
}
