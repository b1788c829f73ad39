import type { Settings } from '../actors/contract/settings.js'
import { type Daemon, dialDaemon } from './dial-daemon.js'

/**
 * Connects to the folder's daemon. If there is none, it starts a transient one, with the settings of a daemon that
 * crashed and on top of them `ownSettings`, which is called only then.
 */
export async function reachDaemon(dataDir: string, ownSettings?: () => Promise<Partial<Settings>>): Promise<Daemon> {
  const running = await dialDaemon(dataDir)
  if (running) return running
  const [{ withStartLock }, { spawnDaemon }, { readStandingPlan }] = await Promise.all([
    import('./with-start-lock.js'),
    import('./spawn-daemon.js'),
    import('./standing-plan.js'),
  ])
  const start = async (): Promise<Daemon> => {
    const overrides = { ...readStandingPlan(dataDir).overrides, ...(await ownSettings?.()) }
    return spawnDaemon(dataDir, { transient: true, overrides })
  }
  return withStartLock(dataDir, async () => (await dialDaemon(dataDir)) ?? start())
}
