import type { RunawayShape } from '../detect/command/invocation.js'

/** What does not change in a command's life. */
export interface WatchedCommand {
  id: string
  sessionId: string
  sessionName: string
  /** As typed, or its first process's arguments. At most 600 characters. */
  text: string
  /** Bide saw the agent type it. */
  typed: boolean
  search: boolean
  readOnly: boolean
  shapes: readonly RunawayShape[]
  /** It runs the project's whole check command. */
  fullSuite: boolean
  startedAt: number
  /** How many times faster than the clock its age grows. */
  timeScale: number
}

/** What a sweep measured. Null is a figure that it could not get. */
export interface Measurement {
  /** Over the last sweep; 1 is a whole core. */
  cpuShare: number | null
  fileOpsPerSecond: number | null
  cpuMs: number | null
  memoryMb: number | null
  peakMemoryMb: number | null
  othersSlow: boolean
  leftover: boolean
  /** The id of its oldest process. */
  anchorPid: number
}

export interface CommandWatchContext {
  command: WatchedCommand
  /** When it has run long enough for a card, and for an automatic stop. Time that the machine slept moves both. */
  longAt: number
  autoStopAt: number
  measured: Measurement
  /** The settings, this sweep's limit and the proof of what its processes are all allow an automatic stop. */
  autoStopAllowed: boolean
  now: number
  stoppedBy: 'user' | 'bide' | null
  stops: number
  /** The commands of which the agent has been told as second copies of this one. */
  toldCopies: string[]
  /** Its program that waits for a person. */
  waitingProgram?: string
}

export interface SecondCopy {
  commandId: string
  program: string
  first: { pid: number; startedAt: number }
  second: { pid: number; startedAt: number }
}

export type CommandWatchEvent = { now: number } & (
  | { type: 'swept'; measured: Measurement; autoStopAllowed: boolean }
  | { type: 'machine.slept'; ms: number }
  | { type: 'copy.seen'; copy: SecondCopy }
  | { type: 'input.awaited'; program: string }
  | { type: 'input.taken' }
  | { type: 'user.stop' }
  /** `failed` is a stop that ended nothing. `remains` says in words what still runs, if anything. */
  | { type: 'stop.finished'; outcome: 'stopped' | 'gone' | 'partial' | 'failed'; remains: string }
  | { type: 'command.ended'; measured: Measurement }
  | { type: 'watch.disabled' }
)

export type LongRunnerVerdict =
  'left-running' | 'carded' | 'stopped' | 'auto-stopped' | 'stop-failed' | 'told-duplicate' | 'finished'

/** One line of the record of long commands. */
export interface LongRunnerRow {
  id: string
  kind: 'long-runner'
  at: string
  session: string
  verdict: LongRunnerVerdict
  ageMs: number
  cpuMs: number | null
  command: string
  peakMemMb: number | null
  fullSuite: boolean
  heavyLocal: boolean
  orphaned?: true
  anchorPid?: number
  copyPid?: number
}

/** What the chart asks for. Each is harmless to repeat. */
export type CommandWatchEffect =
  | { type: 'card.raise'; text: string; kind?: 'needs_input' }
  | { type: 'card.clear' }
  | { type: 'agent.tell'; id: string; text: string; when: 'now' | 'turnEnd' }
  | { type: 'record'; row: LongRunnerRow }
