import { type Status, STATUSES } from '../../actors/contract/views.js'
import { byStanding } from '../../ui-bridge/client/standing.js'
import { parseWholeNumber } from '../arguments.js'
import { readSessions } from '../list-sessions.js'
import type { Define } from '../registry.js'
import { describeSession, folderOf, sessionRow, standingLabel } from '../text/session-text.js'
import { formatAge, formatTable, oneLine } from '../text/terminal-text.js'

export const ls: Define = (command, cli) => {
  command
    .addOption(command.createOption('--status <status>', 'only sessions with this status').choices(STATUSES))
    .option('-n, --limit <count>', 'only the newest', parseWholeNumber('--limit', 1))
    .action(async ({ status, limit }: { status?: Status; limit?: number }) => {
      const sessions = await readSessions(cli, { status }, limit)
      if (cli.json) return sessions.forEach((session) => cli.print(sessionRow(session), ''))
      if (sessions.length === 0)
        return cli.note(
          status ? `No session is ${status}.` : 'No sessions yet; start one with `bide new` or `bide run`.',
        )
      const rows = sessions
        .sort(byStanding)
        .map((session) => [
          session.id,
          oneLine(session.name, 28),
          oneLine(session.host ? `${session.engine}@${session.host}` : session.engine),
          folderOf(session),
          standingLabel(session, cli.paint),
          formatAge(session.updatedAt),
          describeSession(session, 100),
        ])
      const heading = ['ID', 'NAME', 'ENGINE', 'FOLDER', 'STATUS', 'AGO', 'ABOUT'].map((cell) => cli.paint('dim', cell))
      cli.print(null, formatTable([heading, ...rows], process.stdout.columns))
    })
}
