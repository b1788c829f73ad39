import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Bide } from '../actors/contract/api.js'
import type { Params } from '../actors/contract/params.js'
import type { SessionView } from '../actors/contract/views.js'
import { readAddress } from '../daemon/daemon-files.js'
import { isAlive } from '../daemon/find-daemon.js'
import type { Cli } from './cli.js'
import { oneLine } from './text/terminal-text.js'
import { noteIfUnwatched, noteUnwatched, withDaemon } from './with-daemon.js'

/** The sessions that fit, newest first, read a page at a time. */
export async function listSessions(bide: Bide, filter: Params<'list'>, most = Infinity): Promise<SessionView[]> {
  const sessions: SessionView[] = []
  let cursor: string | undefined
  do {
    const page = await bide.list({ limit: 200, ...filter, cursor })
    sessions.push(...page.items)
    cursor = page.next ?? undefined
  } while (cursor && sessions.length < most)
  return sessions.slice(0, most)
}

/** The sessions that fit, newest first. It wakes none, and says so if some of them are at work with no daemon. */
export async function readSessions(cli: Cli, filter: Params<'list'>, most = Infinity): Promise<SessionView[]> {
  const hasStore = existsSync(join(cli.dataDir, 'store'))
  if (!isAlive(readAddress(cli.dataDir)?.pid)) {
    if (!hasStore) return []
    const stored = await (await import('./stored-sessions.js')).readStoredSessions(cli.dataDir, filter, most)
    if (stored?.hasWork) noteUnwatched(cli)
    if (stored) return stored.sessions
  }
  return withDaemon(cli, 'read', async (bide, daemon) => {
    const sessions = await listSessions(bide, filter, most)
    await noteIfUnwatched(cli, daemon)
    // A lost record or a dead webhook needs the user too, and a daemon that ends with this command has no other chance.
    if (filter.inbox || daemon.isOwn || !hasStore) noteProblems(cli, (await bide.status()).problems)
    return sessions
  })
}

function noteProblems(cli: Cli, problems: string[]): void {
  for (const problem of problems) cli.note(`${cli.paintNote('red', 'Problem:')} ${oneLine(problem, 500)}`)
  const needsCure = problems.some((problem) => !problem.includes('bide daemon clear'))
  if (needsCure) cli.note(cli.paintNote('dim', '`bide daemon clear` takes this away.'))
}
