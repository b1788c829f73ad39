import type { Cli } from '../cli/cli.js'
import type { Daemon } from './dial-daemon.js'

/** Makes a transient daemon a lasting one, and says so. With `session`, not if a run is looking after that. */
export async function makeLasting(cli: Cli, daemon: Daemon, session?: string): Promise<void> {
  if (!daemon.address().transient) return
  await daemon.ask('daemon.keep', { session })
  const { transient, pid } = daemon.address()
  if (!transient) cli.note(cli.paintNote('dim', `Started the daemon (pid ${pid}); \`bide daemon stop\` ends it.`))
}
