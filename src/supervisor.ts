import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import type { InspectionEvent, Observer } from 'xstate'
import type { Supervisor } from './actors/contract/api.js'
import { BideError } from './actors/contract/bide-error.js'
import type { Engine } from './actors/contract/engine.js'
import type { Clock, Gate, Notifier, SecondOpinion, Store } from './actors/contract/ports.js'
import { parseSettings, type Settings } from './actors/contract/settings.js'
import type { Core, Extension } from './actors/extension.js'
import type { Ports } from './actors/host/host.js'
import { supervise, type Supervision } from './actors/host/supervise.js'
import { agentTools } from './features/agent-tools/agent-tools.js'
import { attachMode } from './features/attach/attach.js'
import { attention } from './features/attention/attention.js'
import { channels } from './features/channels/channels.js'
import { conditions } from './features/conditions/conditions.js'
import { rules } from './features/rules/rules.js'
import { tasks } from './features/tasks/tasks.js'
import { acpEngine } from './io/engines/acp/acp-engine.js'
import { geminiEngine } from './io/engines/acp/gemini-engine.js'
import { opencodeEngine } from './io/engines/acp/opencode-engine.js'
import { claudeEngine } from './io/engines/claude/claude-engine.js'
import { codexEngine } from './io/engines/codex/codex-engine.js'
import { copilotEngine } from './io/engines/acp/copilot-engine.js'
import { qwenEngine } from './io/engines/acp/qwen-engine.js'
import { isFolder } from './io/files.js'
import { keepPictures } from './io/pictures.js'
import { configuredOpinion } from './io/second-opinion.js'
import { openDataFolder } from './io/store/open-data-folder.js'
import { systemClock } from './io/system-clock.js'
import { commandWatch } from './watch/watch-commands.js'

export interface SupervisorOptions {
  /** The data folder. It is made, with mode 0700, if it is not there. */
  dataDir: string
  /** In the order in which a default is looked for. By default Claude Code, Codex, Gemini CLI, OpenCode, Qwen Code, Copilot CLI and ACP. */
  engines?: Engine[]
  settings?: Partial<Settings>
  clock?: Clock
  /** Gets every notification, in place of Bide's own desktop and remote ones. */
  notifier?: Notifier
  gate?: Gate
  /** Used while `secondOpinionEnabled` is on, in place of the endpoint in the settings. */
  secondOpinion?: SecondOpinion
  /** Gets XState's inspection events, each after its commit. */
  inspect?: Observer<InspectionEvent> | ((event: InspectionEvent) => void)
  /** Called before a change of the supervisor's settings takes effect, to keep it. A rejection refuses the change. */
  saveSettings?: (change: { set: Partial<Settings>; unset: string[] }) => void | Promise<void>
}

/** In the order in which the default engine is looked for. */
export function defaultEngines(): Engine[] {
  return [claudeEngine(), codexEngine(), geminiEngine(), opencodeEngine(), qwenEngine(), copilotEngine(), acpEngine()]
}

function defaultExtensions(core: Core): Extension[] {
  const watch = commandWatch(core)
  const chat = channels(core)
  return [
    watch,
    chat,
    attention(core, process, chat.phone),
    attachMode(core, watch.ownership),
    agentTools(core),
    conditions(core),
    tasks(core),
    rules(core),
  ]
}

export interface InternalOptions extends SupervisorOptions {
  /** Take up only the sessions that are acted on, until `wakeAll`. */
  dormant?: boolean
  /** In place of the default ones. */
  extensions?: (core: Core) => Extension[]
  /** In place of the data folder's own. */
  store?: Store
  /** In place of this process's folder and environment. It is read afresh for each session. */
  defaults?: Ports['defaults']
  newId?: () => string
  overrides?: Partial<Settings>
  onProblem?: (text: string) => void
}

function findFolder(path: string): string {
  // No shell has seen a path that was typed into a UI.
  const folder = resolve(path.replace(/^~(?=\/|$)/, () => homedir()))
  if (isFolder(folder)) return folder
  throw new BideError('no_such_folder', `There is no folder ${folder}; create it, or choose another.`)
}

function findNewFile(path: string): string {
  const file = join(findFolder(dirname(path)), basename(path))
  if (existsSync(file))
    throw new BideError('invalid_argument', `${file} exists already; name a new file, or delete it.`)
  return file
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
  const closed = new AbortController()
  const ports: Ports = {
    dataDir,
    settings,
    clock: options.clock ?? systemClock(closed.signal),
    engines: options.engines ?? defaultEngines(),
    notifier: options.notifier,
    gate: options.gate,
    secondOpinion: (current) => options.secondOpinion ?? configuredOpinion(current, process.env),
    saveSettings: (change) => options.saveSettings?.(change),
    defaults: options.defaults ?? { cwd: '.', env },
    findFolder,
    findNewFile,
    newId: options.newId,
    overrides: options.overrides,
    sessionFolder,
    keepPictures: (id, encoded) => keepPictures(sessionFolder(id), encoded),
    removeSessionFolder: (id) => rm(sessionFolder(id), { recursive: true, force: true }),
    store: options.store ?? openDataFolder(dataDir),
  }
  const observe = typeof inspect === 'object' ? inspect.next?.bind(inspect) : inspect
  const andClock = (core: Core): Extension[] => [...extensions(core), { close: () => closed.abort() }]
  return supervise(ports, { extensions: andClock, dormant, onProblem, inspect: observe })
}

/** For a feature that is loaded only on demand, as the fleet is. It is made after the others, and may use them. */
export function openerWith(
  options: InternalOptions,
): (extend: (core: Core, others: Extension[]) => Extension) => Promise<Supervision> {
  return (extend) =>
    openSupervisor({
      ...options,
      extensions(core) {
        const others = (options.extensions ?? defaultExtensions)(core)
        return [...others, extend(core, others)]
      },
    })
}

/** Opens a data folder, picks up the agents that an earlier supervisor left running, and supervises them. */
export async function createSupervisor(options: SupervisorOptions): Promise<Supervisor> {
  return (await openSupervisor(options)).supervisor
}
