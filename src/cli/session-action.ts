import type { Bide } from '../actors/contract/api.js'
import type { SessionView } from '../actors/contract/views.js'
import type { Cli } from './cli.js'
import { sessionRow } from './session-row.js'
import { describeSession, statusLabel } from './text/describe-session.js'
import { oneLine } from './text/one-line.js'
import { type Need, withDaemon } from './with-daemon.js'

export const SESSION_ARGUMENT = ['<session>', 'its name, or any unique start of its id'] as const

/** Does one of the user's actions, and prints the session as that left it. */
export async function sessionAction(cli: Cli, need: Need, act: (bide: Bide) => Promise<SessionView>): Promise<void> {
  const session = await withDaemon(cli, need, act)
  const about = describeSession(session, 100)
  cli.print(
    sessionRow(session),
    `${oneLine(session.name)} is ${statusLabel(session, cli.paint)}${about && ` (${about})`}`,
  )
}
