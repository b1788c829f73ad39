import type { Daemon } from './dial-daemon.js'
import { waitForExit } from './wait-for-exit.js'

/** Resolves with the daemon's pid once it has exited. Its agents go on, unless `all` is set. */
export async function stopDaemon(daemon: Daemon, all = false): Promise<number> {
  const { exiting } = await daemon.ask('daemon.stop', { all }).finally(() => daemon.bide.close())
  await waitForExit(exiting)
  return exiting
}
