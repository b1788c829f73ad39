import { rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Supervisor } from '../actors/contract/api.js'
import { BideError } from '../actors/contract/bide-error.js'
import { parseSettings } from '../actors/contract/settings.js'
import type { Store } from '../actors/contract/store.js'
import type { Core, Extension } from '../actors/core.js'
import type { Ports } from '../actors/runtime.js'
import { supervise, type Supervision } from '../actors/supervise.js'
import { openDataFolder } from '../io/open-data-folder.js'
import { configuredOpinion } from '../io/second-opinion.js'
import { systemClock } from '../io/system-clock.js'
import { defaultEngines } from './default-engines.js'
import { defaultExtensions } from './default-extensions.js'
import { isFolder } from './is-folder.js'
import type { SupervisorOptions } from './options.js'

export interface InternalOptions extends SupervisorOptions {
  /** Take up only the sessions that are acted on, until `wakeAll`. */
  dormant?: boolean
  /** In place of the default ones. */
  extensions?: (core: Core) => Extension[]
  /** In place of the data folder's own. */
  store?: Store
  newId?: () => string
  onProblem?: (text: string) => void
}

function findFolder(path: string): string {
  // No shell has seen a path that was typed into a UI.
  const folder = resolve(path.replace(/^~(?=\/|$)/, () => homedir()))
  if (isFolder(folder)) return folder
  throw new BideError('no_such_folder', `There is no folder ${folder}; create it, or choose another.`)
}

/** A supervisor on this machine's real ports, with its insides open to the daemon and to tests. */
export async function openSupervisor(options: InternalOptions): Promise<Supervision> {
  if (typeof options?.dataDir !== 'string' || options.dataDir === '') {
    throw new BideError(
      'invalid_argument',
      'createSupervisor needs a dataDir: the folder in which it keeps its sessions.',
    )
  }
  const { inspect, dormant, onProblem, extensions = defaultExtensions } = options
  const dataDir = resolve(options.dataDir)
  const settings = parseSettings(options.settings ?? {})
  const sessionFolder = (id: string): string => join(dataDir, 'sessions', id)
  const env = Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  )
  const ports: Ports = {
    dataDir,
    settings,
    clock: options.clock ?? systemClock(),
    engines: options.engines ?? defaultEngines(),
    notifier: options.notifier,
    gate: options.gate,
    secondOpinion: (current) => options.secondOpinion ?? configuredOpinion(current, process.env),
    saveSettings: (change) => options.saveSettings?.(change),
    defaults: { cwd: '.', env },
    findFolder,
    newId: options.newId,
    sessionFolder,
    removeSessionFolder: (id) => rm(sessionFolder(id), { recursive: true, force: true }),
    store: options.store ?? openDataFolder(dataDir),
  }
  const observe = typeof inspect === 'object' ? inspect.next?.bind(inspect) : inspect
  return supervise(ports, { extensions, dormant, onProblem, inspect: observe })
}

/** Opens a data folder, picks up the agents that an earlier supervisor left running, and supervises them. */
export async function createSupervisor(options: SupervisorOptions): Promise<Supervisor> {
  return (await openSupervisor(options)).supervisor
}
