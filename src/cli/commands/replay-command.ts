import { existsSync } from 'node:fs'
import type { TurnKind } from '../../detect/turn-reading.js'
import { type ReplayedTurn, type ReplayTotals, replayTranscripts } from '../../features/replay/replay-transcripts.js'
import { type Cli, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { formatTable, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

export const replay: Define = (command, cli) => {
  command
    .argument('[path...]', "Claude Code or Codex transcripts, as files or folders; with none, Bide's own stored turns")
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
const MAX_EXAMPLE_CHARS = 100

const GROUPS: { kinds: TurnKind[]; name: string; outcome: string }[] = [
  { kinds: ['keep_alive', 'waiting'], name: 'waits', outcome: 'held, without calling you' },
  { kinds: ['maybe_waiting'], name: 'possible waits', outcome: 'one hidden question to the agent first' },
  { kinds: ['question'], name: 'questions', outcome: 'in your inbox until you act' },
  { kinds: ['finished'], name: 'finished', outcome: 'reported as news' },
]

type Examples = Map<(typeof GROUPS)[number], string[]>

/** Prints what Bide would have held and surfaced in the user's own Claude Code and Codex transcripts. */
async function reportHistory(cli: Cli, paths: string[], listsEveryTurn: boolean): Promise<void> {
  const missing = paths.find((path) => !existsSync(path))
  if (missing !== undefined) {
    throw usageError(
      `${missing} does not exist; Claude Code keeps transcripts in ~/.claude/projects, and Codex in ~/.codex/sessions.`,
    )
  }

  const examples: Examples = new Map(GROUPS.map((group) => [group, []]))
  const totals = await replayTranscripts(paths, (turn) => {
    if (listsEveryTurn) cli.print({ type: 'turn', ...turn }, () => lineOf(turn))
    for (const [{ kinds }, kept] of examples) {
      const isWanted = kinds.includes(turn.kind) && kept.length < EXAMPLES_PER_GROUP
      if (isWanted && turn.matched && !kept.includes(turn.matched)) kept.push(turn.matched)
    }
  })

  cli.print({ type: 'totals', ...totals }, () => reportOf(totals, examples, cli))
  for (const { path, reason } of totals.unreadable) cli.note(oneLine(`bide: ${path} was not read: ${reason}`, 1000))
  if (totals.unreadable.length > 0) process.exitCode = 1
}

function lineOf({ file, line, kind, matched, text }: ReplayedTurn): string {
  return `${oneLine(file, 1000)}:${line}  ${kind}  ${oneLine(matched ?? text, MAX_EXAMPLE_CHARS)}`
}

function reportOf(totals: ReplayTotals, examples: Examples, { paint }: Cli): string {
  const { files, turns, kinds, wokeItself, skippedLines } = totals
  const skipped = skippedLines > 0 ? `, and skipped ${counted(skippedLines, 'cut or unknown line')}` : ''
  const read = `Found ${counted(turns, 'turn end')} in ${counted(files, 'file')}${skipped}.`
  if (turns === 0) return `${read} Name the .jsonl files of Claude Code or Codex, or a folder of them.`

  const table = GROUPS.map((group) => {
    const count = sum(kinds, group.kinds)
    return [
      group.name,
      String(count).padStart(String(turns).length),
      `${Math.round((100 * count) / turns)} %`.padStart(5),
      group.outcome,
    ]
  })
  const shown = [...examples].flatMap(([{ name }, kept]) =>
    kept.length === 0
      ? []
      : [
          paint('bold', `Some ${name}:`),
          ...kept.map((text) => `  ${/^[a-z]/.test(text) ? '…' : ''}${oneLine(text, MAX_EXAMPLE_CHARS)}`),
          '',
        ],
  )
  const woke = sum(
    wokeItself,
    GROUPS.flatMap((group) => group.kinds),
  )
  const caught = sum(wokeItself, ['keep_alive', 'waiting', 'maybe_waiting'])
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

function sum(counts: Record<TurnKind, number>, kinds: TurnKind[]): number {
  return kinds.reduce((total, kind) => total + counts[kind], 0)
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}
