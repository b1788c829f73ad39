import { createHash, randomBytes } from 'node:crypto'
import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { Settings } from '../actors/contract/settings.js'
import type { FleetOptions } from '../features/fleet/nats/fleet-options.js'
import { replaceFile } from '../io/files.js'

/** How a daemon is started. */
export interface DaemonPlan {
  /** It wakes only the sessions that it is asked about, and exits with its last client. */
  transient: boolean
  /** By default the port of the last daemon, or a free one. */
  port?: number
  listen?: string
  /** The settings from flags and variables, which outrank the config file. */
  overrides: Partial<Settings>
  /** The command that started it came for something else, so its variables are not meant for every session. */
  incidental?: boolean
  fleet?: FleetOptions
}

/** What a daemon leaves in its data folder, for clients and for the next daemon. */
export interface Address extends DaemonPlan {
  url: string
  port: number
  /** It stays after the daemon has gone, so only an answer on `url` proves that there is one. */
  pid: number
}

const ADDRESS_FILE = 'daemon.json'
const TOKEN_FILE = 'token'

/** A copy of the address and the token outside the data folder, by which a daemon is found once that has been removed. */
function spareFile(dataDir: string): string {
  const name = createHash('sha256').update(dataDir).digest('hex').slice(0, 16)
  return join(tmpdir(), `bide-daemon-${process.getuid?.()}-${name}.json`)
}

function readSpare(dataDir: string): { address?: Address; token?: string } {
  try {
    const file = spareFile(dataDir)
    // Anybody can make a file there.
    return lstatSync(file).uid === process.getuid?.() ? { ...JSON.parse(readFileSync(file, 'utf8')) } : {}
  } catch {
    return {}
  }
}

/** Nothing in the file is precious, so a damaged one counts as none. */
export function readAddress(dataDir: string): Address | undefined {
  try {
    const file = join(dataDir, ADDRESS_FILE)
    const address: Address = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : readSpare(dataDir).address
    return URL.canParse(address.url) && Number.isInteger(address.port) ? address : undefined
  } catch {
    return undefined
  }
}

function readKeptToken(dataDir: string): string | undefined {
  try {
    return readFileSync(join(dataDir, TOKEN_FILE), 'utf8').trim()
  } catch {
    return undefined
  }
}

/** Empty if there is none. */
export function readToken(dataDir: string): string {
  return readKeptToken(dataDir) ?? readSpare(dataDir).token ?? ''
}

export function publishAddress(dataDir: string, address: Address): void {
  const [file, text] = [join(dataDir, ADDRESS_FILE), `${JSON.stringify(address)}\n`]
  inDataFolder(dataDir, () => {
    try {
      replaceFile(file, text)
    } catch (error) {
      if (!existsSync(file)) throw error
      // Stop needs a daemon, and on a full disk the old file's block is the only room.
      writeFileSync(file, text.padEnd(statSync(file).size), { flag: 'r+' })
    }
  })
  try {
    const { url, port, pid, transient } = address
    const spare = { address: { url, port, pid, transient, overrides: {} }, token: readToken(dataDir) }
    rmSync(spareFile(dataDir), { force: true })
    writeFileSync(spareFile(dataDir), JSON.stringify(spare), { flag: 'wx', mode: 0o600 })
  } catch {
    // The daemon works without it.
  }
}

export function withdrawAddress(dataDir: string): void {
  if (readSpare(dataDir).address?.pid === process.pid) rmSync(spareFile(dataDir), { force: true })
}

/** More than a daemon writes as it takes up a session. */
const ROOM_BYTES = 256 * 1024

/** Throws, with the cause, unless a daemon could do its work in this folder. */
export function assertRoom(dataDir: string): void {
  const file = join(dataDir, `room.${process.pid}.tmp`)
  try {
    inDataFolder(dataDir, () => writeFileSync(file, randomBytes(ROOM_BYTES)))
  } finally {
    if (existsSync(file)) rmSync(file)
  }
}

/** The data folder's token, made on first use. One that is too short to be safe is replaced. */
export function keepToken(dataDir: string): string {
  const file = join(dataDir, TOKEN_FILE)
  inDataFolder(dataDir, () => {
    if (!/^[\w-]{32,}$/.test(readKeptToken(dataDir) ?? '')) replaceFile(file, `${randomBytes(32).toString('hex')}\n`)
    chmodSync(file, 0o600)
  })
  return readToken(dataDir)
}

/** How the lasting daemon was started. It stands until that is stopped on purpose, so a crash does not lose its flags. */
export type StandingPlan = Pick<DaemonPlan, 'listen' | 'overrides' | 'fleet'>

const PLAN_FILE = 'plan.json'

/** With no file, or a damaged one, it is the plan that has no flags. */
export function readStandingPlan(dataDir: string): StandingPlan {
  try {
    const { listen, overrides, fleet }: StandingPlan = JSON.parse(readFileSync(join(dataDir, PLAN_FILE), 'utf8'))
    return { listen, overrides: { ...overrides }, fleet }
  } catch {
    return { overrides: {} }
  }
}

export function keepStandingPlan(dataDir: string, { listen, overrides, fleet }: StandingPlan): void {
  inDataFolder(dataDir, () =>
    replaceFile(join(dataDir, PLAN_FILE), `${JSON.stringify({ listen, overrides, fleet })}\n`),
  )
}

export function forgetStandingPlan(dataDir: string): void {
  try {
    rmSync(join(dataDir, PLAN_FILE), { force: true })
  } catch {
    // A folder that cannot be written must not keep the daemon from stopping.
  }
}

/** Past this the log becomes daemon.log.1, in place of the one before. */
const MAX_LOG_BYTES = 1024 * 1024

export function logFileIn(dataDir: string): string {
  return join(dataDir, 'daemon.log')
}

export function appendToLog(dataDir: string, text: string): void {
  const file = logFileIn(dataDir)
  try {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(file, `${file}.1`)
    appendFileSync(file, `${new Date().toISOString()} [${process.pid}] ${text}\n`, { mode: 0o600 })
  } catch {
    // A full disk must not also cost the daemon.
  }
}

/** Does some writing in the data folder, and turns its failure into a sentence with the cure. */
export function inDataFolder<Result>(dataDir: string, write: () => Result): Result {
  try {
    return write()
  } catch (error) {
    const cause = `The data folder ${dataDir} cannot be written (${messageOf(error).split(',')[0]})`
    throw new BideError(
      'data_unwritable',
      `${cause}; check its permissions and the free space, or choose another with --data.`,
    )
  }
}
