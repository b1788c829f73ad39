import { existsSync } from 'node:fs'
import { type ReplayedTurn, type ReplayTotals, replayTranscripts } from '../../features/replay/replay-transcripts.js'
import { type Cli, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { formatTable, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

export const replay: Define = (command, cli) => {
  command
    .argument(
      '[path...]',
      "histories of Claude Code, Codex, Gemini CLI or OpenCode, as files or folders; with none, Bide's own stored turns",
    )
    .option('--all', 'with paths, list every turn end before the report')
    .action(async (paths: string[], { all = false }: { all?: boolean }) => {
      if (paths.length === 0) return replayStored(cli)
      await reportHistory(cli, paths, all)
    })
}

async function replayStored(cli: Cli): Promise<void> {
  await withDaemon(cli, 'read', async (bide) => {
    let checked = 0
    let changed = 0
    let cursor: string | null | undefined
    do {
      const page = await bide.replayAudit(cursor ? { cursor } : {})
      for (const change of page.items) {
        const { row, was, now } = change
        cli.print(change, () => formatTable([[`#${row.id}`, `${was} → ${now}`, oneLine(row.replyStart, 80)]]))
      }
      checked += page.checked
      changed += page.items.length
      cursor = page.next
    } while (cursor)
    cli.note(
      checked === 0
        ? 'Bide has stored no turn yet. To try the rules on your own history, run `bide replay ~/.claude/projects` or `bide replay ~/.codex/sessions`.'
        : `Today's rules would change ${changed} of ${checked} stored verdicts.`,
    )
  })
}

const EXAMPLES_PER_GROUP = 3
const MAX_EXAMPLE_CHARS = 200
const WHERE_HISTORIES_ARE =
  'Claude Code keeps its history in ~/.claude/projects, Codex in ~/.codex/sessions, Gemini CLI in ~/.gemini/tmp and OpenCode in ~/.local/share/opencode.'

const GROUPS = {
  waits: 'held, without calling you',
  'possible waits': 'one hidden question to the agent first',
  questions: 'in your inbox until you act',
  offers: 'in your inbox, as news',
  finished: 'reported as news',
}
type Group = keyof typeof GROUPS
type Tally = Map<string, { count: number; examples: string[] }>

function groupOf({ kind, offer }: ReplayedTurn): Group {
  if (kind === 'question') return offer ? 'offers' : 'questions'
  return kind === 'finished' ? kind : kind === 'maybe_waiting' ? 'possible waits' : 'waits'
}

/** Prints what Bide would have held and surfaced in the user's own history. */
async function reportHistory(cli: Cli, paths: string[], listsEveryTurn: boolean): Promise<void> {
  const missing = paths.find((path) => !existsSync(path))
  if (missing !== undefined) throw usageError(`${missing} does not exist. ${WHERE_HISTORIES_ARE}`)

  const tally: Tally = new Map()
  const totals = await replayTranscripts(paths, (turn) => {
    if (listsEveryTurn) cli.print({ type: 'turn', ...turn }, () => lineOf(turn))
    const group = tally.get(groupOf(turn)) ?? { count: 0, examples: [] }
    tally.set(groupOf(turn), group)
    group.count++
    const { matched } = turn
    const isWanted = matched && !matched.endsWith('…') && group.examples.length < EXAMPLES_PER_GROUP
    if (isWanted && !group.examples.includes(matched)) group.examples.push(matched)
  })

  cli.print({ type: 'totals', ...totals }, () => reportOf(totals, tally, cli))
  for (const { path, reason } of totals.unreadable) cli.note(oneLine(`bide: ${path} was not read: ${reason}`, 1000))
  if (totals.unreadable.length > 0) process.exitCode = 1
}

function lineOf({ file, line, kind, offer, matched, text }: ReplayedTurn): string {
  return `${oneLine(file, 1000)}:${line}  ${offer ? 'offer' : kind}  ${oneLine(matched ?? text, MAX_EXAMPLE_CHARS)}`
}

function reportOf(totals: ReplayTotals, tally: Tally, { paint }: Cli): string {
  const { files, turns, wokeItself, skippedLines } = totals
  const skipped = skippedLines > 0 ? `, and skipped ${counted(skippedLines, 'cut or unknown line')}` : ''
  const read = `Found ${counted(turns, 'turn end')} in ${counted(files, 'file')}${skipped}.`
  if (turns === 0) return `${read} ${WHERE_HISTORIES_ARE}`

  const table = Object.entries(GROUPS).map(([name, outcome]) => {
    const count = tally.get(name)?.count ?? 0
    const share = `${Math.round((100 * count) / turns)} %`
    return [name, String(count).padStart(String(turns).length), share.padStart(5), outcome]
  })
  const shown = Object.keys(GROUPS).flatMap((name) => {
    const quotes = tally.get(name)?.examples.map((text) => `  ${oneLine(text, MAX_EXAMPLE_CHARS)}`) ?? []
    return quotes.length === 0 ? [] : [paint('bold', `Some ${name}:`), ...quotes, '']
  })
  const caught = wokeItself.keep_alive + wokeItself.waiting + wokeItself.maybe_waiting
  const woke = caught + wokeItself.question + wokeItself.finished
  const evidence = `A notification, not you, opened the next turn ${counted(woke, 'time')}; ${caught} of those read as a wait or a possible one.`
  return [
    read,
    '',
    formatTable(table),
    '',
    ...shown,
    ...(woke > 0 ? [evidence] : []),
    ...loopLines(totals),
    paint(
      'dim',
      'This is by the text alone. In a live session Bide also sees background jobs. `--all` lists every turn.',
    ),
  ].join('\n')
}

function loopLines({ loops, filesWithCalls }: ReplayTotals): string[] {
  if (filesWithCalls === 0) return []
  return [
    `Of ${counted(filesWithCalls, 'session')} with tool calls, ${loops.length} would get a loop card.`,
    ...loops
      .slice(0, EXAMPLES_PER_GROUP)
      .map(
        ({ file, line, calls }) =>
          `  ${oneLine(file, 1000)}:${line}  ${oneLine(calls.map(({ input }) => input).join(', '), MAX_EXAMPLE_CHARS)}`,
      ),
  ]
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}
