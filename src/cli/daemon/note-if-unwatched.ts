import type { SessionView, Status } from '../../actors/contract/views.js'
import type { Cli } from '../cli.js'

const AT_WORK: Status[] = ['running', 'held', 'probing', 'nudged']

/** For when no daemon was running: says so if sessions look busy, as nobody reads their agents or fires their deadlines. */
export function noteIfUnwatched(cli: Cli, sessions: SessionView[]): void {
  if (!sessions.some(({ status }) => AT_WORK.includes(status))) return
  const text = 'No daemon is running, so this is as last stored; `bide daemon start` picks the sessions up.'
  cli.note(cli.paintNote('yellow', text))
}
