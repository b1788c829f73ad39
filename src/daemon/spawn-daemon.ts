import { spawn } from 'node:child_process'
import { closeSync, openSync, readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { BideError, type ErrorCode } from '../actors/contract/bide-error.js'
import { findConfigFile } from '../io/settings/places.js'
import type { DaemonPlan } from './address-file.js'
import { logFileIn } from './daemon-log.js'
import { type Daemon, dialDaemon } from './dial-daemon.js'
import { inDataFolder } from './in-data-folder.js'

/** The one message of a starting daemon to the command that started it. */
export type StartReport = { failure?: { code: ErrorCode; message: string } }

const MAIN = fileURLToPath(new URL('../cli/main.js', import.meta.url))
/** The three standard ones, and the channel to the starter. */
const OWN_DESCRIPTORS = 4
const START_WITHIN_MS = 100_000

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
    const daemon = await dialDaemon(dataDir)
    if (!daemon) throw failed('started but cannot be reached')
    return { ...daemon, isOwn: true }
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
