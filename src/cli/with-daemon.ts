import type { Settings } from '../actors/contract/settings.js'
import { readAddress, readToken } from '../daemon/daemon-files.js'
import { type Daemon, dialDaemon, reachDaemon } from '../daemon/find-daemon.js'
import { settingVariables } from '../io/settings/places.js'
import type { Client } from '../ui-bridge/client/client-of.js'
import type { Cli } from './cli.js'

/** This command's environment, as an agent gets it. */
export function callersEnvironment(dataDir: string): Record<string, string> {
  // A script that also talks to the bridge may hold its token in a variable of any name.
  const token = readToken(dataDir)
  // Under Electron this variable is how Bide itself was started, and would break any Electron app that the agent opens.
  const isOurs = (name: string, value: string): boolean =>
    (name === 'ELECTRON_RUN_AS_NODE' && 'electron' in process.versions) || (token !== '' && value.includes(token))
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value === undefined || isOurs(name, value) ? [] : [[name, value]],
    ),
  )
}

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
  if (lasting) return lasting
  const { reviveDaemon } = await import('../daemon/hand-over.js')
  return (await reviveDaemon(cli.dataDir, ownSettings, cli.note)) ?? reachDaemon(cli.dataDir, ownSettings)
}

/** Makes a transient daemon a lasting one, and says so. With `session`, not if a run is looking after that. */
export async function makeLasting(cli: Cli, daemon: Daemon, session?: string): Promise<void> {
  if (!daemon.address().transient) return
  await daemon.ask('daemon.keep', { session })
  const { transient, pid } = daemon.address()
  if (!transient) cli.note(cli.paintNote('dim', `Started the daemon (pid ${pid}); \`bide daemon stop\` ends it.`))
}

/** Such a session may have asked a question since, so an empty inbox must not pass for the truth. */
export function noteUnwatched(cli: Cli): void {
  const text = 'No daemon watches the sessions at work, so this is as last stored; `bide daemon start` picks them up.'
  cli.note(cli.paintNote('yellow', text))
}

/** Says so if this session, or with none any session, is at work while the daemon leaves it asleep. */
export async function noteIfUnwatched(cli: Cli, daemon: Daemon, session?: string): Promise<void> {
  if (daemon.address().transient && (await daemon.ask('daemon.hasUnwatched', { session }))) noteUnwatched(cli)
}

/** The settings in this command's own flags and variables. With none, it does not load their parser. */
export async function ownSettings(flags: string[] = []): Promise<Partial<Settings>> {
  if (flags.length === 0 && settingVariables(process.env).length === 0) return {}
  const { loadSettings } = await import('../io/settings/load-settings.js')
  return loadSettings({ flags }).overrides
}
