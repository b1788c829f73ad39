import { messageOf } from '../../actors/contract/bide-error.js'
import { type Daemon, reachDaemon } from '../../daemon/find-daemon.js'
import type { Cli } from '../cli.js'

/** Long enough for a restart to take the start lock first, and for a service manager to bring its daemon back. */
const GRACE_MS = 2000

/**
 * Keeps a run supplied with a daemon: if the daemon goes and none comes back, it starts a transient one, which picks
 * the agent up where it is. `onBack` is called after each reconnection. Returns its cancel.
 */
export function keepDaemon(
  cli: Cli,
  daemon: Daemon,
  onBack: () => Promise<unknown>,
  onFailure: (error: Error) => void,
): () => void {
  let timer: NodeJS.Timeout | undefined
  let borrowed: Daemon | undefined
  let isCancelled = false
  const fail = (error: unknown): void => onFailure(error instanceof Error ? error : new Error(messageOf(error)))
  const giveBack = (): void => void borrowed?.bide.close()

  async function replace(): Promise<void> {
    giveBack()
    // This second connection holds a transient daemon open until the run's own is back.
    borrowed = await reachDaemon(cli.dataDir)
    if (isCancelled || daemon.bide.connection !== 'reconnecting') giveBack()
    else timer = setTimeout(() => replace().catch(fail), 5 * GRACE_MS)
  }

  const stopWatching = daemon.bide.onConnection((state) => {
    clearTimeout(timer)
    if (state === 'reconnecting') {
      cli.note(cli.paintNote('dim', 'The daemon has gone; the agent goes on, and this run will pick it up again.'))
      timer = setTimeout(() => replace().catch(fail), GRACE_MS)
    } else {
      giveBack()
      if (state === 'open') onBack().catch(fail)
    }
  })
  return () => {
    isCancelled = true
    stopWatching()
    clearTimeout(timer)
    giveBack()
  }
}
