import { readFileSync } from 'node:fs'
import type { Results } from '../actors/contract/api.js'
import { AT_WORK } from '../actors/contract/views.js'
import { BideError } from '../actors/contract/bide-error.js'
import type { Params } from '../actors/contract/params.js'
import type { Settings } from '../actors/contract/settings.js'
import { platform } from '../io/platform.js'
import { Channel } from '../ui-bridge/client/channel.js'
import { type Client, clientOf } from '../ui-bridge/client/client-of.js'
import { NO_ANSWER } from '../ui-bridge/client/open-link.js'
import { PROTOCOL_VERSION } from '../ui-bridge/protocol.js'
import { CommandSocket } from './command-socket.js'
import { type Address, readAddress, readToken } from './daemon-files.js'
import { readVersion } from './version.js'

export const AT_WORK_TAGS = AT_WORK.map((status) => `status:${status}` as const)

/** What the `bide` command calls itself on the bridge. */
export const COMMAND_CLIENT = 'bide'

interface Stopped {
  exiting: number
  /** What became of the sessions, if that is not what was asked for. */
  trouble?: string
}

/** What the `bide` command may ask of a daemon, beside the published actions. */
export interface DaemonMethods {
  /** Makes a transient daemon a lasting one, unless it is only wanted for a session that a run has leased. */
  'daemon.keep': { params: { session?: string }; result: null }
  /** Gives the caller's environment to the sessions that name none, unless the daemon was started for its own sake. */
  'daemon.adopt': { params: { env: Record<string, string> }; result: null }
  /** When the caller has gone, the session's processes are ended. With its `pid`, a lost connection does not count. */
  'daemon.lease': { params: { session: string; pid?: number }; result: null }
  /** `create` and `daemon.lease` in one step, so that no instant is left in which the caller's death leaks an agent. */
  'daemon.createLeased': { params: Params<'create'>; result: Results['create'] }
  /** Gives a session, named by its id, these variables from its engine's next start. */
  'daemon.renewEnvironment': { params: { session: string; env: Record<string, string> }; result: null }
  /** Whether this session, named by its id, or with none any session, is at work and has not been taken up. */
  'daemon.hasUnwatched': { params: { session?: string }; result: boolean }
  /** Ends the caller's leases. If that makes the daemon exit, the result has its pid. */
  'daemon.leave': { params: { isStarter: boolean }; result: { exiting: number | null } }
  /** This one must stay as it is in every version, because it is the cure for a mismatch. */
  'daemon.stop': { params: { all?: boolean }; result: Stopped }
}

/** A connection to the daemon of a data folder. */
export interface Daemon {
  bide: Client
  version: string
  /** This command started it. */
  isOwn: boolean
  /** As it stands now: the daemon may have been replaced or made lasting since the connection was opened. */
  address(): Address
  ask<Name extends keyof DaemonMethods>(
    method: Name,
    params: DaemonMethods[Name]['params'],
  ): Promise<DaemonMethods[Name]['result']>
  /** Has requests wait for a daemon that is there and does not answer, until `signal` aborts. */
  outwaitStalls(signal: AbortSignal): void
  /** Ends this client's leases and closes it. If a transient daemon then exits, it waits for that. */
  leave(options?: { leased: boolean }): Promise<void>
}

/** Connects to the running daemon. Undefined if there is none. */
export async function dialDaemon(
  dataDir: string,
  { anyVersion = false, isOwn = false } = {},
): Promise<Daemon | undefined> {
  const first = readAddress(dataDir)
  if (!first || !isAlive(first.pid)) return undefined
  const address = (): Address => readAddress(dataDir) ?? first
  const locate = (): { url: string; token: string } => ({ url: address().url, token: readToken(dataDir) })
  let patience: AbortSignal | undefined
  const channel = new Channel({
    locate,
    waitsOn: (error) => isStall(error) && patience?.aborted === false,
    Socket: CommandSocket,
    client: COMMAND_CLIENT,
    protocol: anyVersion ? undefined : PROTOCOL_VERSION,
  })
  const welcome = await channel.open().catch((error: unknown) => absent(error, first))
  if (!welcome) return undefined
  if (!anyVersion && welcome.version !== readVersion()) {
    channel.close()
    const cause = `This command is Bide ${readVersion()} and the daemon is ${welcome.version}`
    throw new BideError('version_mismatch', `${cause}; run \`bide daemon restart\`, which leaves the agents running.`)
  }

  // The daemon is this same program, so its results have the declared shapes.
  const ask = ((method, params) => channel.call(method, params, method !== 'daemon.stop')) as Daemon['ask']
  async function leave({ leased } = { leased: false }): Promise<void> {
    const stopWatching = channel.onState(() => channel.close())
    const mustTell = channel.state === 'open' && (leased || address().transient)
    const answer = mustTell ? await ask('daemon.leave', { isStarter: isOwn }).catch(() => undefined) : undefined
    stopWatching()
    channel.close()
    if (answer?.exiting) await waitForExit(answer.exiting)
  }
  return {
    bide: clientOf(channel, welcome),
    version: welcome.version,
    address,
    isOwn,
    ask,
    leave,
    outwaitStalls: (signal) => void (patience = signal),
  }
}

export const isStall = (error: unknown): boolean => error instanceof BideError && error.cause === NO_ANSWER

/** A daemon that refuses the connection has gone or is going. One that is there but of no use is an error. */
function absent(error: unknown, { pid }: Address): undefined {
  if (!(error instanceof BideError) || error.code === 'version_mismatch') throw error
  if (error.code !== 'unauthorized' && !isStall(error)) return undefined
  const cause = error.code === 'unauthorized' ? "does not take the data folder's token" : 'does not answer'
  throw new BideError(
    error.code,
    `The daemon (pid ${pid}) ${cause}; end that process, which leaves the agents running.`,
    { cause: error.cause },
  )
}

/**
 * Connects to the folder's daemon. If there is none, it starts a transient one, with the settings of a daemon that
 * crashed and on top of them `ownSettings`, which is called only then.
 */
export async function reachDaemon(dataDir: string, ownSettings?: () => Promise<Partial<Settings>>): Promise<Daemon> {
  return (await dialDaemon(dataDir)) ?? (await import('./start-daemon.js')).startTransient(dataDir, ownSettings)
}

/** Resolves once the daemon has exited. Its agents go on, unless `all` is set. */
export async function stopDaemon(daemon: Daemon, all = false): Promise<Stopped> {
  const stopped = await daemon.ask('daemon.stop', { all }).finally(() => daemon.bide.close())
  await waitForExit(stopped.exiting)
  return stopped
}

const EXIT_WITHIN_MS = 30_000
const EXIT_LOOK_MS = 2

/** Waits for a daemon that has agreed to exit. */
async function waitForExit(pid: number): Promise<void> {
  const giveUpAt = performance.now() + EXIT_WITHIN_MS
  while (isAlive(pid)) {
    if (performance.now() > giveUpAt) {
      throw new BideError('unreachable', `The daemon (pid ${pid}) has not exited; see \`bide daemon logs\`.`)
    }
    await new Promise((resolve) => setTimeout(resolve, EXIT_LOOK_MS))
  }
}

/** Whether some process has this id. It does not say which, so never base a signal on it. */
export function isAlive(pid: number | undefined): boolean {
  if (!pid) return false
  try {
    process.kill(pid, 0)
    // In a container whose first process reaps nothing, a daemon that has exited stays a zombie.
    return !platform.hasProc || !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'latin1'))
  } catch {
    return false
  }
}
