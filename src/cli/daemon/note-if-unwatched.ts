import type { SessionView, Status } from '../../actors/contract/views.js'
import type { Cli } from '../cli.js'
import type { Daemon } from './dial-daemon.js'

const AT_WORK: Status[] = ['running', 'held', 'probing', 'nudged']

/** Says so if sessions look busy although no daemon was there to read their agents or fire their deadlines. */
export function noteIfUnwatched(cli: Cli, daemon: Daemon, sessions: SessionView[]): void {
  if (!daemon.isOwn || !sessions.some(({ status }) => AT_WORK.includes(status))) return
  const text = 'No daemon is running, so this is as last stored; `bide daemon start` picks the sessions up.'
  cli.note(cli.paintNote('yellow', text))
}
