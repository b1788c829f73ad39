import type { CommandVerdict } from '../../detect/command/judge-command.js'
import type { TurnReading } from '../../detect/turn-reading.js'
import { splitLines } from '../../features/replay/split-lines.js'
import { readText, readWhole } from '../arguments.js'
import { type Cli, reportFailure, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { oneLine } from '../text/terminal-text.js'

const BLANK_OR_COMMENT = /^(?:$|#|\/\/)/

interface JsonLineForm<Value> {
  maxLineMb: number
  example: string
  /** Undefined if the fields do not fit. Zod would take longer to load than these commands take to run. */
  read(fields: Record<string, unknown>): Value | undefined
}

/** The values on stdin, one a line. A bad line is reported and the rest are read, so that one slip costs one verdict. */
async function* readJsonLines<Value>(form: JsonLineForm<Value>): AsyncGenerator<Value> {
  let number = 0
  const refuse = (fault: string): void => {
    process.exitCode = reportFailure(usageError(`Line ${number} ${fault}, so it has no verdict.`), true)
  }
  for await (const read of splitLines(process.stdin, form.maxLineMb * 2 ** 20)) {
    // A JSON string cannot hold a bare CR, so one can only end a line.
    for (const line of read?.split('\r').map((part) => part.trim()) ?? [null]) {
      number++
      if (line === null) refuse(`is over ${form.maxLineMb} MB`)
      else if (!BLANK_OR_COMMENT.test(line)) {
        const value = form.read(fieldsOf(line))
        if (value === undefined) refuse(`is not JSON like ${form.example}`)
        else yield value
      }
    }
  }
}

/** A line that was cut from an array may still end in its comma. */
function fieldsOf(line: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(line.endsWith(',') ? line.slice(0, -1) : line))
  } catch {
    return {}
  }
}

const REPLY_LIMIT = { maxMb: 64, what: 'The reply', cure: "pass only the turn's last message" }
const REPLY_LINE: JsonLineForm<{ id: unknown; text: string }> = {
  maxLineMb: REPLY_LIMIT.maxMb,
  example: '{"id": 1, "text": "Done."}',
  read: ({ id, text }) => (typeof text === 'string' ? { id, text } : undefined),
}

export const classify: Define = (command, cli) => {
  command
    .argument('<text>', 'the reply, or - to read it from stdin (with --json: lines of {"id", "text"})')
    .action(async (text: string) => {
      const { classifyTurn } = await import('../../detect/classify-turn.js')
      if (text === '-' && cli.json) {
        for await (const reply of readJsonLines(REPLY_LINE))
          cli.print({ id: reply.id, ...classifyTurn(reply.text) }, '')
        return
      }
      const reading = classifyTurn(text === '-' ? await readWhole(process.stdin, REPLY_LIMIT) : text)
      cli.print(reading, () => describeReading(reading, cli))
    })
}

function describeReading(
  { kind, offer, patternId, category, matched, evidence, etaMinutes }: TurnReading,
  { paint }: Cli,
): string {
  return [
    paint('bold', kind) + (offer ? ' (an offer)' : ''),
    patternId && `  rule     ${patternId}${category ? ` (${category})` : ''}`,
    matched && `  matched  ${oneLine(matched)}`,
    evidence && `  because  ${oneLine(evidence)}`,
    etaMinutes && `  ETA      ${etaMinutes} min`,
  ]
    .filter(Boolean)
    .join('\n')
}

const COMMAND_LINE: JsonLineForm<{ id: unknown; command: string; cwd: string | null }> = {
  maxLineMb: 16,
  example: '{"id": 1, "command": "ls -R"}',
  read: ({ id, command, cwd = null }) =>
    typeof command === 'string' && (cwd === null || typeof cwd === 'string') ? { id, command, cwd } : undefined,
}

export const judge: Define = (command, cli) => {
  command
    .argument(
      '<text>',
      'the shell command, or - to read it from stdin (with --json: lines of {"id", "command", "cwd"})',
    )
    .option('--cwd <folder>', 'the folder that it would run in, so that . can be a wide root')
    .action(async (text: string, { cwd }: { cwd?: string }) => {
      const { judgeCommand } = await import('../../detect/command/judge-command.js')
      if (text === '-' && cli.json) {
        for await (const line of readJsonLines(COMMAND_LINE))
          cli.print({ id: line.id, ...judgeCommand(line.command, line.cwd ?? cwd) }, '')
        return
      }
      const verdict = judgeCommand((await readText(text, 'command')).replaceAll('\r\n', '\n'), cwd)
      cli.print(verdict, () => describeVerdict(verdict))
    })
}

function describeVerdict({ search, runaway, readOnly, shapes }: CommandVerdict): string {
  const answer = (isSo: boolean): string => (isSo ? 'yes' : 'no')
  return [
    `search     ${answer(search)}`,
    `runaway    ${answer(runaway)}${runaway ? ` (${shapes.join(', ')})` : ''}`,
    `read-only  ${answer(readOnly)}`,
  ].join('\n')
}
