import type { Bide } from '../../actors/contract/api.js'
import type { Row, SessionView } from '../../actors/contract/views.js'
import { foldTranscript } from '../../detect/fold-transcript.js'
import type { TranscriptEntry } from '../../detect/transcript-entry.js'
import { parseWholeNumber } from '../arguments.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { readRows, SessionFeed } from '../session-feed.js'
import { describeUnread } from '../text/session-text.js'
import { formatEntry, repeatsNotice } from '../text/transcript-text.js'
import { noteIfUnwatched, withDaemon } from '../with-daemon.js'

interface Flags {
  follow?: boolean
  all?: boolean
  rows?: number
}

const DAEMON_GONE = 'The daemon has gone, so nothing is printed until it is back; `bide daemon start` starts one.'

export const log: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .option('-f, --follow', 'go on printing what happens')
    .option('--all', 'open every fold, and show hidden rows and tool output')
    .option('-n, --rows <count>', 'only the last rows', parseWholeNumber('--rows', 0))
    .action((name: string, { follow, all = false, rows: count = Infinity }: Flags) =>
      withDaemon(cli, 'read', async (bide, daemon) => {
        const feed = follow ? new SessionFeed(bide) : undefined
        const session = await bide.get({ session: name })
        feed?.follow(session)
        await noteIfUnwatched(cli, daemon, session.id)
        const { values } = await bide.settings({ session: session.id })
        const print = (rows: Row[]): void =>
          foldTranscript(rows, values)
            .filter((entry, at, entries) => all || cli.json || !repeatsNotice(entry, entries[at - 1]))
            .forEach((entry) => printEntry(cli, entry, all))

        const rows = await rowsAfter(bide, session, Math.max(0, session.rowCount - count))
        print(rows)
        if (!cli.json) for (const message of session.mailbox) cli.print(null, cli.paint('dim', describeUnread(message)))
        if (!feed) return
        bide.onConnection((state) => state === 'reconnecting' && cli.note(cli.paintNote('yellow', DAEMON_GONE)))
        await printNewRows(bide, feed, rows.at(-1)?.seq ?? session.rowCount, cli.json, print)
      }),
    )
}

async function rowsAfter(bide: Bide, { id }: SessionView, after: number): Promise<Row[]> {
  const rows: Row[] = []
  for await (const row of readRows(bide, id, after)) rows.push(row)
  return rows
}

/** A row that is written again is printed again only for a script, which can replace it by its `seq`. */
async function printNewRows(
  bide: Bide,
  feed: SessionFeed,
  after: number,
  again: boolean,
  print: (rows: Row[]) => void,
): Promise<void> {
  let last = after
  for (let update = await feed.next(); update; update = await feed.next()) {
    const { session } = update
    const hasGap = session.rowCount > last && !update.rows.some(({ seq }) => seq === last + 1)
    const rows = hasGap ? await rowsAfter(bide, session, last) : update.rows
    print(rows.filter(({ seq }) => again || seq > last))
    last = rows.reduce((highest, { seq }) => Math.max(highest, seq), last)
  }
}

function printEntry(cli: Cli, entry: TranscriptEntry, all: boolean): void {
  if (entry.kind === 'fold' && all) return entry.entries.forEach((inner) => printEntry(cli, inner, all))
  cli.print(asJson(entry), () => formatEntry(entry, cli.paint, all))
}

function asJson(entry: TranscriptEntry): object {
  if (entry.kind === 'row') return entry.row
  if (entry.kind === 'reply') return { ...entry.row, tag: entry.tag }
  const { entries, ...fold } = entry
  return { ...fold, rows: entries.length }
}
