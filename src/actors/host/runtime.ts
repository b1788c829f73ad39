import type { Effect } from '../../machines/session/session.js'
import type { Clock } from '../contract/clock.js'
import type { Engine } from '../contract/engine.js'
import type { Gate, Notifier, SecondOpinion } from '../contract/hooks.js'
import type { Settings } from '../contract/settings.js'
import type { Key, Store } from '../contract/store.js'
import type { Committed, Extension } from '../extension.js'
import type { AuditLog } from '../store/audit-log.js'
import type { Directory } from '../store/directory.js'
import type { Ledger } from '../store/ledger.js'
import type { ChangeFeed } from './change-feed.js'
import type { History } from './history.js'
import type { Listeners } from './listeners.js'
import type { Runners } from './runners.js'
import type { Work } from './work.js'

/** All that the actors need of the world. */
export interface Ports {
  store: Store
  clock: Clock
  dataDir: string
  engines: Engine[]
  settings: Partial<Settings>
  notifier?: Notifier | undefined
  gate?: Gate | undefined
  secondOpinion(settings: Settings): SecondOpinion
  saveSettings?(change: { set: Partial<Settings>; unset: string[] }): void | Promise<void>
  /** The folder and environment of a session that names none. */
  defaults: { cwd: string; env: Record<string, string> }
  /** The absolute path of a folder. Throws `no_such_folder` if there is none. */
  findFolder(path: string): string
  /** In place of random ids, whose order decides which of two deadlines of one instant fires first. */
  newId?: (() => string) | undefined
  sessionFolder(id: string): string
  removeSessionFolder(id: string): Promise<void>
}

export interface OutboxEntry {
  key: Key
  effect: Effect
}

/** The parts of one supervisor, as they see each other. */
export interface Runtime {
  ports: Ports
  clock: Clock
  /** Names this run of the supervisor. */
  boot: string
  startedAt: number
  work: Work
  ledger: Ledger
  directory: Directory
  runners: Runners
  feed: ChangeFeed
  audit: AuditLog
  history: History
  commits: Listeners<Committed>
  extensions: Extension[]
  settings: Settings
  /** How long the machine has slept, over all runs. */
  sleptMs(): number
  problem(text: string): void
  /** Called after each commit of a session. */
  act(id: string, entries: OutboxEntry[], dueAt: number | null): void
}
