import type { Client } from '../../ui-bridge/client/client-of.js'
import type { Cli } from '../cli.js'
import type { Daemon } from './dial-daemon.js'
import { ownSettings } from './own-settings.js'
import { reachDaemon } from './reach-daemon.js'

/**
 * What a command needs if no lasting daemon runs. `read` borrows a transient one, which wakes no session that it is not
 * told to change. `wake` is for work that goes on after the command: it starts a lasting one. `{ wake }` does too,
 * unless a run is already looking after that session.
 */
export type Need = 'read' | 'wake' | { wake: string }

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
    if (need !== 'read' && daemon.address().transient) {
      await daemon.ask('daemon.keep', need === 'wake' ? {} : { session: need.wake })
      const { transient, pid } = daemon.address()
      if (!transient) cli.note(cli.paintNote('dim', `Started the daemon (pid ${pid}); \`bide daemon stop\` ends it.`))
    }
    return await use(daemon.bide, daemon)
  } finally {
    await daemon.leave()
  }
}
