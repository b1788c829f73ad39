import type { Client } from '../../ui-bridge/client/client-of.js'
import type { Cli } from '../cli.js'
import type { Daemon } from './dial-daemon.js'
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
  // It starts transient in every case, so that a mistyped session leaves no daemon.
  const daemon = await reachDaemon(cli.dataDir, async () => ({
    transient: true,
    overrides: need === 'read' ? {} : await ownSettings(),
  }))
  try {
    if (need === 'wake') await keep(cli, daemon)
    const result = await use(daemon.bide, daemon)
    if (need !== 'read' && need !== 'wake') await keep(cli, daemon, need === 'wake-after' ? undefined : need.wake)
    return result
  } finally {
    await daemon.leave()
  }
}

async function keep(cli: Cli, daemon: Daemon, session?: string): Promise<void> {
  if (!daemon.address().transient) return
  await daemon.ask('daemon.keep', { session })
  const { transient, pid } = daemon.address()
  if (!transient) cli.note(cli.paintNote('dim', `Started the daemon (pid ${pid}); \`bide daemon stop\` ends it.`))
}
