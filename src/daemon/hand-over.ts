import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { Settings } from '../actors/contract/settings.js'
import { assertRoom, readStandingPlan, type StandingPlan } from './daemon-files.js'
import { type Daemon, dialDaemon, stopDaemon } from './find-daemon.js'
import { spawnDaemon } from './start-daemon.js'
import { withStartLock } from './start-lock.js'

interface Succession<Result> {
  /** Starts the next daemon. `standing` is how the last lasting one was started. */
  start(standing: StandingPlan): Promise<Result>
  /** Called in place of `start` if a lasting daemon runs. Without it, a daemon of any kind and version is replaced. */
  ifLasting?(running: Daemon): Promise<Result>
}

/** Stops the running daemon, if there is one, and starts the next. Runs reconnect to it, and agents notice nothing. */
export function handOver<Result>(dataDir: string, { start, ifLasting }: Succession<Result>): Promise<Result> {
  return withStartLock(dataDir, async () => {
    // A daemon that stops forgets its plan.
    const standing = readStandingPlan(dataDir)
    const running = await dialDaemon(dataDir, { anyVersion: !ifLasting })
    if (running && ifLasting && !running.address().transient) return ifLasting(running)
    try {
      assertRoom(dataDir)
    } catch (error) {
      // A daemon that works is not given up for one that could not start.
      await running?.leave()
      throw error
    }
    if (running) await stopDaemon(running)
    return start(standing)
  })
}

/** Starts a lasting daemon with the flags of the last one, and on top of its settings these. */
export function succeed(
  dataDir: string,
  standing: StandingPlan,
  overrides: Partial<Settings>,
  incidental = false,
): Promise<Daemon> {
  return spawnDaemon(dataDir, {
    ...standing,
    transient: false,
    incidental,
    overrides: { ...standing.overrides, ...overrides },
  })
}

/**
 * Starts a lasting daemon in the place of one that crashed with `--nats` or `--listen`, which a transient daemon
 * cannot take on later. Undefined if there was none such.
 */
export async function reviveDaemon(
  dataDir: string,
  ownSettings: () => Promise<Partial<Settings>>,
  tell: (text: string) => void,
): Promise<Daemon | undefined> {
  const crashed = readStandingPlan(dataDir)
  const { listen, fleet } = crashed
  if (listen === undefined && fleet === undefined) return undefined
  const overrides = await ownSettings()
  async function start(): Promise<Daemon> {
    const daemon = await succeed(dataDir, crashed, overrides, true).catch((cause: unknown) => {
      const code = cause instanceof BideError ? cause.code : 'internal'
      const cure = 'Those are the flags of a daemon that crashed; `bide daemon stop` forgets them.'
      throw new BideError(code, `${messageOf(cause)} ${cure}`, { cause })
    })
    const flags = [fleet && `as ${fleet.host} in its fleet`, listen && `listening on ${listen}`].filter(Boolean)
    tell(`The daemon had crashed; started another (pid ${daemon.address().pid}), ${flags.join(' and ')}.`)
    return daemon
  }
  return handOver(dataDir, { start, ifLasting: async (running) => running })
}
