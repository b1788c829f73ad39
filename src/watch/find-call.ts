import { carriesText, isNamedInTitle, isProgramOf } from './fits-typed-text.js'
import type { ToolCall } from './session-processes.js'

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
