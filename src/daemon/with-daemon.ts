import type { Cli } from '../cli/cli.js'
import type { Client } from '../ui-bridge/client/client-of.js'
import { readAddress } from './address-file.js'
import { type Daemon, dialDaemon } from './dial-daemon.js'
import { makeLasting } from './make-lasting.js'
import { ownSettings } from './own-settings.js'
import { reachDaemon } from './reach-daemon.js'

/**
 * What a command needs if no lasting daemon runs. `read` borrows a transient one, which wakes no session that it is not
 * told to change. `wake` starts a lasting one first, and `wake-after` once the command has succeeded, for the work that
 * it set going. `{ wake }` is `wake-after`, unless a run is already looking after that session.
 */
export type Need = 'read' | 'wake' | 'wake-after' | { wake: string }

/** Runs `use` on a connection to the daemon, and leaves nothing behind that `need` does not ask for. */
export async function withDaemon<Result>(
  cli: Cli,
  need: Need,
  use: (bide: Client, daemon: Daemon) => Promise<Result>,
): Promise<Result> {
  const daemon = await (need === 'read' ? reachDaemon(cli.dataDir) : reachToWake(cli))
  try {
    if (need === 'wake') await makeLasting(cli, daemon)
    const result = await use(daemon.bide, daemon)
    if (need === 'wake-after') await makeLasting(cli, daemon)
    else if (typeof need === 'object') await makeLasting(cli, daemon, need.wake)
    return result
  } finally {
    await daemon.leave()
  }
}

/** Unless it replaces one that crashed, a new daemon is transient at first, so that a mistyped session leaves none. */
async function reachToWake(cli: Cli): Promise<Daemon> {
  const lasting = readAddress(cli.dataDir)?.transient === false ? await dialDaemon(cli.dataDir) : undefined
  return (
    lasting ?? (await (await import('./revive-daemon.js')).reviveDaemon(cli)) ?? reachDaemon(cli.dataDir, ownSettings)
  )
}
