import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { BideError, type ErrorCode, messageOf } from '../actors/contract/bide-error.js'
import type { Settings } from '../actors/contract/settings.js'
import { findConfigFile } from '../io/settings/places.js'
import { type DaemonPlan, inDataFolder, logFileIn, readStandingPlan } from './daemon-files.js'
import { type Daemon, dialDaemon } from './find-daemon.js'
import { withStartLock } from './start-lock.js'

/** The one message of a starting daemon to the command that started it. */
type StartReport = { failure?: { code: ErrorCode; message: string } }

const MAIN = fileURLToPath(new URL('../cli/main.js', import.meta.url))
/** The three standard ones, and the channel to the starter. */
const OWN_DESCRIPTORS = 4
const START_WITHIN_MS = 100_000

/** Starts a transient daemon, unless another command has started one meanwhile, and connects to it. */
export function startTransient(dataDir: string, ownSettings?: () => Promise<Partial<Settings>>): Promise<Daemon> {
  const start = async (): Promise<Daemon> => {
    const overrides = { ...readStandingPlan(dataDir).overrides, ...(await ownSettings?.()) }
    return spawnDaemon(dataDir, { transient: true, incidental: true, overrides })
  }
  return withStartLock(dataDir, async () => (await dialDaemon(dataDir)) ?? start())
}

/** Starts a daemon in the background and connects to it. The caller holds the start lock. */
export async function spawnDaemon(dataDir: string, plan: DaemonPlan): Promise<Daemon> {
  const log = inDataFolder(dataDir, () => openSync(logFileIn(dataDir), 'a', 0o600))
  const nothing = openSync('/dev/null', 'r')
  const child = spawn(process.execPath, [MAIN, 'daemon-process', dataDir], {
    cwd: '/',
    env: daemonEnvironment(),
    detached: true,
    stdio: ['ignore', log, log, 'ipc', ...inPlaceOfInherited(nothing)],
  })
  closeSync(log)
  closeSync(nothing)
  const failed = (cause: string): BideError =>
    new BideError('unreachable', `The daemon ${cause}; \`bide daemon logs\` may say why.`)
  let timer: NodeJS.Timeout | undefined
  try {
    const { failure } = await new Promise<StartReport>((resolve, reject) => {
      timer = setTimeout(() => reject(failed(`(pid ${child.pid}) did not get ready`)), START_WITHIN_MS)
      child.once('message', resolve).on('error', reject)
      child.once('disconnect', () => reject(failed('ended as it started')))
      // Settings can hold a webhook's secret, which an argument would show to `ps`.
      child.send(plan)
    })
    if (failure) throw new BideError(failure.code, failure.message)
    const daemon = await dialDaemon(dataDir, { isOwn: true })
    if (!daemon) throw failed('started but cannot be reached')
    return daemon
  } finally {
    clearTimeout(timer)
    // Until now this channel has kept a transient daemon from exiting for want of clients.
    if (child.connected) child.disconnect()
    child.unref()
  }
}

/**
 * The rest of a `stdio`. Node hands on a high descriptor that it inherited, so a script's `exec 200>lock` or `>(tee log)`
 * would stay open for as long as the daemon and its agents run.
 */
function inPlaceOfInherited(nothing: number): (number | 'ignore')[] {
  const open = new Set(readdirSync('/dev/fd').map(Number))
  const all = Array.from({ length: Math.max(...open) + 1 }, (_, fd) => (open.has(fd) ? nothing : 'ignore'))
  return all.slice(OWN_DESCRIPTORS)
}

function daemonEnvironment(): NodeJS.ProcessEnv {
  // An agent may be the one who starts the daemon, which is none of its processes.
  const { BIDE_SESSION, ...env } = process.env
  return { ...env, BIDE_CONFIG: findConfigFile(), ...(process.versions['electron'] && { ELECTRON_RUN_AS_NODE: '1' }) }
}

/** The daemon that `spawnDaemon` starts in the background. */
export async function daemonProcess([dataDir]: string[]): Promise<void> {
  if (!dataDir || !process.send)
    throw new BideError('invalid_argument', 'Only Bide starts this command; use `bide serve`.')
  const starter = new AbortController()
  process.once('disconnect', () => starter.abort())
  if (!process.connected) return
  // The starter may have been killed meanwhile, which is no failure of the daemon.
  const report = (message: StartReport): void => void process.send?.(message, () => {})
  try {
    const [[plan], { hostDaemon }] = await Promise.all([once(process, 'message'), import('./daemon-host.js')])
    await hostDaemon(dataDir, plan, { starter: { gone: starter.signal } })
    report({})
  } catch (error) {
    report({ failure: { code: error instanceof BideError ? error.code : 'internal', message: messageOf(error) } })
    process.exitCode = 1
  }
}
