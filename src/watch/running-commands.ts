import type { SessionProcesses } from './session-processes.js'
import type { TableReading } from './table-reading.js'

/** A process of a command, as last read. */
export interface CommandProcess {
  pid: number
  parentPid: number
  name: string
  argv: readonly string[]
  startedAt: number
}

/** Everything that one tool call started and that still runs. Its times are on the tracker's clock. */
export interface RunningCommand {
  id: string
  sessionId: string
  toolCallId: string | null
  /** As the agent typed it, if Bide saw that. */
  typed: string | null
  /** The typed text, or else the first process's own arguments. */
  text: string
  startedAt: number
  /** Its tool call has ended. */
  leftover: boolean
  /** None of it is below the engine any more, so the engine cannot report its end. */
  orphaned: boolean
  /** It may yet turn out to be a tool server that is starting up. */
  undecided: boolean
  /** Oldest first. */
  processes: CommandProcess[]
  cpuMs: number | null
  memoryMb: number | null
}

/** By this age a tool server has loaded, and waits for its first request. */
export const SERVER_START_UP_MS = 1500

const sum = (total: number | null, part: number | null | undefined): number | null =>
  part === null || part === undefined ? total : (total ?? 0) + part

/** A session's commands, with what the reading says of their processes. */
export function runningCommands(session: SessionProcesses, reading: TableReading | undefined): RunningCommand[] {
  const commands = new Map<string | undefined, RunningCommand>()
  for (const { id, callId, typed, firstArguments, startedAt, mayBeServer } of session.commands) {
    commands.set(id, {
      id,
      sessionId: session.id,
      toolCallId: callId,
      typed,
      text: typed ?? firstArguments,
      startedAt,
      leftover: !session.calls.some((call) => call.id === callId && call.to === null),
      orphaned: true,
      undecided: mayBeServer && (reading?.at ?? 0) - startedAt < SERVER_START_UP_MS,
      processes: [],
      cpuMs: null,
      memoryMb: null,
    })
  }
  const helperPids = new Set(session.processes.filter(({ role }) => role !== 'command').map(({ pid }) => pid))
  for (const process of session.processes) {
    const command = commands.get(process.commandId)
    if (!command) continue
    const entry = reading?.find(process)
    command.processes.push({
      pid: process.pid,
      parentPid: entry?.parentPid ?? 0,
      name: entry?.name ?? '',
      argv: reading?.details(process.pid)?.argv ?? [],
      startedAt: entry?.startedAt ?? command.startedAt,
    })
    command.orphaned &&= entry !== undefined && !helperPids.has(entry.parentPid)
    command.cpuMs = sum(command.cpuMs, entry?.cpuMs)
    command.memoryMb = sum(command.memoryMb, entry?.memoryMb)
  }
  return [...commands.values()].filter(({ processes }) => processes.length > 0)
}

export const pidsOf = (processes: readonly { pid: number }[]): number[] => processes.map(({ pid }) => pid)
