import type { DaemonPlan } from './address-file.js'
import { dialDaemon, type Daemon } from './dial-daemon.js'

/** Connects to the folder's daemon. If there is none, it starts one to the plan, which is asked for only then. */
export async function reachDaemon(dataDir: string, plan: () => DaemonPlan | Promise<DaemonPlan>): Promise<Daemon> {
  const running = await dialDaemon(dataDir)
  if (running) return running
  const [{ takeStartLock }, { spawnDaemon }] = await Promise.all([
    import('./take-start-lock.js'),
    import('./spawn-daemon.js'),
  ])
  const release = await takeStartLock(dataDir)
  try {
    return (await dialDaemon(dataDir)) ?? (await spawnDaemon(dataDir, await plan()))
  } finally {
    release()
  }
}
