import type { TaskReport, ReportRow } from '../../actors/contract/task-views.js'
import { formatChanges, formatCost, REPORT_GROUPS } from '../../detect/task-words.js'
import { parseDuration } from '../arguments.js'
import { type Cli, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { type Colour, formatDuration, formatTable, formatTime, oneLine } from '../text/terminal-text.js'
import { noteIfUnwatched, withDaemon } from '../with-daemon.js'
import { markdownLine } from '../text/markdown-text.js'

/** Of a terminal that does not say. */
const USUAL_SCREEN = { rows: 24, columns: 120 }
const COLOURS: Record<ReportRow['group'], Colour> = {
  needs_you: 'yellow',
  failed: 'red',
  passed: 'green',
  merged: 'green',
  going: 'cyan',
  stopped: 'dim',
}

function factsOf(row: ReportRow): string[] {
  const { changes, check, tookMs } = row
  return [changes ? formatChanges(changes) : '-', check ?? '-', formatDuration(tookMs), formatCost(row)]
}

function formatTotals({ totals, since }: TaskReport): string {
  const { sessions, costUsd, unpricedTokens, tookMs, interruptionsSaved: saved } = totals
  const tokens = unpricedTokens > 0 ? ` and ${formatCost({ costUsd: null, tokens: unpricedTokens })} with no price` : ''
  return [
    `Since ${formatTime(since)}: ${sessions} ${sessions === 1 ? 'session' : 'sessions'}`,
    formatChanges(totals),
    formatDuration(tookMs),
    `$${costUsd.toFixed(2)}${tokens}`,
    `${saved} ${saved === 1 ? 'interruption' : 'interruptions'} saved`,
  ].join('; ')
}

function groupsOf({ rows }: TaskReport): [ReportRow['group'], ReportRow[]][] {
  const groups = [...new Set(rows.map(({ group }) => group))]
  return groups.map((group) => [group, rows.filter((row) => row.group === group)])
}

/** The later groups give way first, down to their count. What needs the user is never left out. */
function formatScreen(report: TaskReport, { paint }: Cli): string {
  const { rows: height, columns } = process.stdout.isTTY ? process.stdout : USUAL_SCREEN
  const groups = groupsOf(report)
  // The heading, the totals and the prompt take a line each.
  let room = (height || USUAL_SCREEN.rows) - 3 - groups.length
  const lines = groups.flatMap(([group, rows]) => {
    const fits = group === 'needs_you' || rows.length <= room + 1
    const shown = rows.slice(0, fits ? rows.length : Math.max(0, room))
    room -= shown.length - (fits ? 1 : 0)
    const more = ['', `(${rows.length - shown.length} more)`, '', '', '', '', '--markdown lists all']
    return [
      ...shown.map((row) => ['', oneLine(row.name, 28), ...factsOf(row), oneLine(row.about)]),
      ...(fits ? [] : [more]),
    ].map((cells, at) => cells.with(0, at === 0 ? paint(COLOURS[group], REPORT_GROUPS[group]) : ''))
  })
  const heading = ['', 'NAME', 'CHANGES', 'CHECK', 'TIME', 'COST', 'ABOUT'].map((cell) => paint('dim', cell))
  return `${formatTable([heading, ...lines], columns || USUAL_SCREEN.columns)}\n${formatTotals(report)}`
}

function formatMarkdown(report: TaskReport): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`
  const heading = ['Session', 'Changes', 'Check', 'Time', 'Cost', 'About']
  const sections = groupsOf(report).map(([group, rows]) => {
    const body = rows.map((row) => [markdownLine(row.name), ...factsOf(row), markdownLine(row.about)])
    return `### ${REPORT_GROUPS[group]}\n\n${[heading, heading.map(() => '---'), ...body].map(line).join('\n')}`
  })
  return ['## Bide report', ...sections, formatTotals(report)].join('\n\n')
}

export const report: Define = (command, cli) => {
  command
    .option('--since <duration>', 'how far to look back (default: 12h)', (text) => parseDuration(text, '--since'))
    .option('--markdown', 'print every session, as Markdown')
    .action(async ({ since, markdown }: { since?: number; markdown?: boolean }) => {
      if (markdown && cli.json) throw usageError('Give --markdown or --json, not both.')
      const found = await withDaemon(cli, 'read', async (bide, daemon) => {
        await noteIfUnwatched(cli, daemon)
        return bide.report({ since: since && Date.now() - since })
      })
      if (markdown) cli.print(null, formatMarkdown(found))
      else cli.print(found, () => (found.rows.length > 0 ? formatScreen(found, cli) : formatTotals(found)))
    })
}
