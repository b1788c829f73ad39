import { basename } from 'node:path'
import type { Invocation } from '../detect/command/invocation.js'
import { readCommandLine } from '../detect/command/read-command-line.js'
import { programOf } from './program-kinds.js'
import type { ToolCall } from './session-processes.js'

/** Programs that an engine or a system runs in place of the one that was typed. */
const STAND_INS = new Map(
  Object.entries({ bfs: 'find', ugrep: 'grep', egrep: 'grep', fgrep: 'grep', fdfind: 'fd', gawk: 'awk', mawk: 'awk' }),
)
const MAX_CACHED_LINES = 256
const invocationsByText = new Map<string, readonly Invocation[]>()

/**
 * An engine quotes the text again for its own wrapper, and may close its input; neither changes what it is. Nor can
 * `ps` tell a line break from its octal code.
 */
const unquoted = (text: string): string => text.replace(/\\01[12]|[\s'"\\]/g, '').replaceAll('</dev/null', '')

function invocationsOf(text: string): readonly Invocation[] {
  if (invocationsByText.size >= MAX_CACHED_LINES) invocationsByText.clear()
  const invocations = invocationsByText.get(text) ?? readCommandLine(text)?.invocations ?? []
  invocationsByText.set(text, invocations)
  return invocations
}

/** Whether a process is a shell, or a sandbox around one, that was handed this text. */
export function carriesText(argv: readonly string[], text: string): boolean {
  const hasScriptOption = argv.some((word) => /^-[a-z]*c$/.test(word))
  return hasScriptOption && unquoted(text) !== '' && unquoted(argv.join('')).includes(unquoted(text))
}

/** Whether a process is one of the programs in the text, with the arguments typed there. */
export function isProgramOf(argv: readonly string[], text: string): boolean {
  // A script's name comes after its interpreter's.
  const names = [programOf(argv), basename(argv[1] ?? '')].map((name) => STAND_INS.get(name) ?? name)
  const whole = unquoted(argv.join(''))
  return invocationsOf(text).some(({ program, args }) => {
    const at = names.indexOf(basename(program))
    if (at < 0) return false
    if (args.length === 0) return argv.slice(at + 1).every((word) => word.startsWith('-'))
    return args.every(
      ({ value, literal, manyNames }) =>
        !literal || manyNames || value.includes('~') || whole.includes(unquoted(value)),
    )
  })
}

/** Whether a tool call's title spells out this process's command line. */
function isNamedInTitle(argv: readonly string[], title: string): boolean {
  return argv.length > 1 && unquoted(title).includes(unquoted(programOf(argv) + argv.slice(1).join('')))
}

/** An engine's report of a call can reach Bide this long after the process began, or before a script gets to it. */
export const MATCH_SLACK_MS = 5000
/** With only the time to go by, far less is allowed. */
const TIME_SLACK_MS = 1000

function distanceMs({ from, to }: ToolCall, startedAt: number, precisionMs: number): number {
  return Math.max(0, from - startedAt - precisionMs, startedAt - precisionMs - (to ?? Infinity))
}

/** The calls whose text explains a process, and that are nearest to it in time. */
export function callsByText(
  calls: readonly ToolCall[],
  argv: readonly string[],
  startedAt: number,
  precisionMs: number,
): ToolCall[] {
  const distance = (call: ToolCall): number => distanceMs(call, startedAt, precisionMs)
  const near = calls.filter((call) => distance(call) <= MATCH_SLACK_MS)
  const carried = near.filter(({ command }) => command !== null && carriesText(argv, command))
  // `ls` is in the text of `make; ls` too, so of the texts that a shell carries only the longest is its own.
  const longest = Math.max(...carried.map(({ command }) => command?.length ?? 0))
  const fitting =
    carried.length > 0
      ? carried.filter(({ command }) => command?.length === longest)
      : near.filter(({ command, title }) =>
          command === null ? isNamedInTitle(argv, title) : isProgramOf(argv, command),
        )
  const nearest = Math.min(...fitting.map(distance))
  return fitting.filter((call) => distance(call) === nearest)
}

/** The calls that were open when a process began; failing that, the nearest one just beside it. */
export function callsByTime(calls: readonly ToolCall[], startedAt: number, precisionMs: number): ToolCall[] {
  const distance = (call: ToolCall): number => distanceMs(call, startedAt, precisionMs)
  const nearest = Math.min(TIME_SLACK_MS, ...calls.map(distance))
  return calls.filter((call) => distance(call) === nearest)
}
