import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { Cli } from '../cli/cli.js'
import { type Daemon, dialDaemon } from './dial-daemon.js'
import { ownSettings } from './own-settings.js'
import { spawnDaemon } from './spawn-daemon.js'
import { readStandingPlan } from './standing-plan.js'
import { stopDaemon } from './stop-daemon.js'
import { withStartLock } from './with-start-lock.js'

/**
 * Starts a lasting daemon in the place of one that crashed with `--nats` or `--listen`, which a transient daemon
 * cannot take on later. Undefined if there was none such.
 */
export async function reviveDaemon(cli: Cli): Promise<Daemon | undefined> {
  const { dataDir } = cli
  const { listen, fleet, overrides } = readStandingPlan(dataDir)
  if (listen === undefined && fleet === undefined) return undefined
  const plan = { transient: false, listen, fleet, overrides: { ...overrides, ...(await ownSettings()) } }
  return withStartLock(dataDir, async () => {
    const running = await dialDaemon(dataDir)
    if (running && !running.address().transient) return running
    if (running) await stopDaemon(running)
    const daemon = await spawnDaemon(dataDir, plan).catch((cause: unknown) => {
      const cure = 'Those are the flags of a daemon that crashed; `bide daemon stop` forgets them.'
      throw new BideError(cause instanceof BideError ? cause.code : 'internal', `${messageOf(cause)} ${cure}`, {
        cause,
      })
    })
    const flags = [fleet && `as ${fleet.host} in its fleet`, listen && `listening on ${listen}`].filter(Boolean)
    cli.note(`The daemon had crashed; started another (pid ${daemon.address().pid}), ${flags.join(' and ')}.`)
    return daemon
  })
}
