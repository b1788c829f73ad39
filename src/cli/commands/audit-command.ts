import { Argument } from 'commander'
import type { AuditRow, AuditTotals } from '../../actors/contract/views.js'
import { parseWholeNumber } from '../arguments.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { formatTable, formatTime, jsonLine, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

export const audit: Define = (command, cli) => {
  command
    .command('list', { isDefault: true })
    .description('list holds, probes and surfaces, newest first (the default)')
    .option('--session <session>', "only this session's")
    .option('-n, --limit <count>', 'how many', parseWholeNumber('--limit', 1), 50)
    .action(({ session, limit }: { session?: string; limit: number }) => list(cli, session, limit))
  command
    .command('totals')
    .description('count all of them')
    .action(async () => {
      const { totals } = await withDaemon(cli, 'read', (bide) => bide.audit({ limit: 1 }))
      cli.print(totals, describeTotals(totals))
    })
  command
    .command('mark')
    .description('mark a decision good or bad, or clear its mark')
    .argument('<id>', 'its number in the list', parseWholeNumber('The id', 1))
    .addArgument(new Argument('<verdict>', 'your verdict').choices(['good', 'bad', 'clear']))
    .argument('[reason]', 'why, in 200 characters at most')
    .action(async (id: number, word: 'good' | 'bad' | 'clear', reason: string | undefined) => {
      const verdict = word === 'clear' ? null : word
      const row = await withDaemon(cli, 'read', (bide) => bide.markAudit({ id, verdict, reason }))
      cli.print(row, `Decision ${id} (${row.rule}) is ${verdict ? `marked ${verdict}` : 'not marked'}.`)
    })
  command
    .command('export')
    .description('print the marked decisions as JSON')
    .action(async () => {
      const marked = await withDaemon(cli, 'read', (bide) => bide.exportAudit())
      cli.print(marked, () => jsonLine(marked))
    })
}

function list(cli: Cli, session: string | undefined, limit: number): Promise<void> {
  return withDaemon(cli, 'read', async (bide) => {
    const rows: AuditRow[] = []
    const pageSize = (): number => Math.min(200, limit - rows.length)
    let page = await bide.audit({ session, limit: pageSize() })
    while (rows.push(...page.items) < limit && page.next)
      page = await bide.audit({ session, cursor: page.next, limit: pageSize() })
    if (cli.json) return rows.forEach((row) => cli.print(row, ''))
    if (rows.length === 0) return cli.note('No decisions yet.')
    const heading = ['ID', 'WHEN', 'SESSION', 'OUTCOME', 'RULE', 'MARK', 'WORDS'].map((cell) => cli.paint('dim', cell))
    const cells = rows.map(
      ({ id, at, sessionName, outcome, hold, reason, rule, mark, matched, replyStart, summary }) => [
        String(id),
        formatTime(at),
        oneLine(sessionName, 20),
        [outcome, hold ?? reason].filter(Boolean).join(': '),
        rule,
        mark ? cli.paint(mark.verdict === 'good' ? 'green' : 'red', mark.verdict) : '',
        oneLine(matched || replyStart || summary, 100),
      ],
    )
    cli.print(null, formatTable([heading, ...cells], process.stdout.columns))
    cli.note(cli.paintNote('dim', describeTotals(page.totals)))
  })
}

function describeTotals({ total, holds, probes, surfaces, good, bad }: AuditTotals): string {
  return `${total} in all: ${holds} held, ${probes} probed, ${surfaces} surfaced; ${good} marked good, ${bad} bad.`
}
