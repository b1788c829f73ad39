import { createRequire } from 'node:module'
import { BideError } from '../actors/contract/bide-error.js'
import { readVersion } from '../cli/read-version.js'
import { Channel } from '../ui-bridge/client/channel.js'
import { type Client, clientOf } from '../ui-bridge/client/client-of.js'
import { NO_ANSWER, type SocketClass } from '../ui-bridge/client/open-link.js'
import { PROTOCOL_VERSION } from '../ui-bridge/protocol.js'
import { type Address, readAddress, readToken } from './address-file.js'
import { COMMAND_CLIENT, type DaemonMethods } from './daemon-methods.js'
import { isAlive } from './is-alive.js'

/** A connection to the daemon of a data folder. */
export interface Daemon {
  bide: Client
  version: string
  /** This command started it. */
  isOwn?: boolean
  /** As it stands now: the daemon may have been replaced or made lasting since the connection was opened. */
  address(): Address
  ask<Name extends keyof DaemonMethods>(
    method: Name,
    params: DaemonMethods[Name]['params'],
  ): Promise<DaemonMethods[Name]['result']>
  /** Ends this client's leases and closes it. If a transient daemon then exits, it waits for that. */
  leave(options?: { leased: boolean }): Promise<void>
}

/** Connects to the running daemon. Undefined if there is none. */
export async function dialDaemon(dataDir: string, { anyVersion = false } = {}): Promise<Daemon | undefined> {
  const first = readAddress(dataDir)
  if (!first || !isAlive(first.pid)) return undefined
  const address = (): Address => readAddress(dataDir) ?? first
  // `ws` is CommonJS, which loads faster when it is required than when it is imported.
  const Socket: SocketClass = createRequire(import.meta.url)('ws')
  const locate = (): { url: string; token: string } => ({ url: address().url, token: readToken(dataDir) })
  const channel = new Channel({
    locate,
    Socket,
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
    const answer = mustTell ? await ask('daemon.leave', {}).catch(() => undefined) : undefined
    stopWatching()
    channel.close()
    if (answer?.exiting) await (await import('./wait-for-exit.js')).waitForExit(answer.exiting)
  }
  return { bide: clientOf(channel, welcome), version: welcome.version, address, ask, leave }
}

/** A daemon that refuses the connection has gone or is going. One that is there but of no use is an error. */
function absent(error: unknown, { pid }: Address): undefined {
  if (!(error instanceof BideError) || error.code === 'version_mismatch') throw error
  if (error.code !== 'unauthorized' && error.cause !== NO_ANSWER) return undefined
  const cause = error.code === 'unauthorized' ? "does not take the data folder's token" : 'does not answer'
  throw new BideError(
    error.code,
    `The daemon (pid ${pid}) ${cause}; end that process, which leaves the agents running.`,
  )
}
