import { AT_WORK } from '../actors/contract/at-work.js'
import type { Cli } from '../cli/cli.js'
import type { Daemon } from './dial-daemon.js'

export const AT_WORK_TAGS = AT_WORK.map((status) => `status:${status}` as const)

/** Such a session may have asked a question since, so an empty inbox must not pass for the truth. */
export function noteUnwatched(cli: Cli): void {
  const text = 'No daemon watches the sessions at work, so this is as last stored; `bide daemon start` picks them up.'
  cli.note(cli.paintNote('yellow', text))
}

/** Says so if this session, or with none any session, is at work while the daemon leaves it asleep. */
export async function noteIfUnwatched(cli: Cli, daemon: Daemon, session?: string): Promise<void> {
  if (daemon.address().transient && (await daemon.ask('daemon.hasUnwatched', { session }))) noteUnwatched(cli)
}
