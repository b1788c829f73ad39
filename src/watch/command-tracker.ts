import type { Json } from '../actors/contract/engine.js'
import type { LongRunnerRow } from '../machines/command-watch-types.js'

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

export interface StartedEngine {
  sessionId: string
  pid: number
  /** For an engine that Bide did not start: its conversation, which marks its commands in place of the session's id. */
  attachedTo: string | null
  /** It reports the text of every shell command, so a process that fits none is the engine's own. */
  namesCommands: boolean
  /** The program and arguments of the tool server that Bide gave it. */
  toolServer: string[]
  /** Those of the environment that Bide gave it. */
  surroundings?: string[]
}

export interface StopResult {
  /** `failed` if every process is still there. */
  outcome: 'stopped' | 'gone' | 'partial' | 'failed'
  /** The names of the applications that were left running on purpose. */
  spared: string[]
  survivorPids: number[]
}

/** Knows which processes are whose. It keeps that through a restart, and signals nothing that it cannot prove. */
export interface CommandTracker {
  /** Loads what an earlier supervisor knew. */
  start(): void
  now(): number
  /** Lets the event loop run, between two parts of a sweep. */
  yieldTurn(): Promise<void>
  /** The sessions that have a process. */
  sessionIds(): string[]
  hasProcesses(): boolean
  /** As of the last refresh. */
  commands(sessionId: string): RunningCommand[]
  commandIds(sessionId: string): string[]
  engineStarted(engine: StartedEngine): Promise<void>
  /** What the engine started before `at` is its own. */
  engineReady(sessionId: string, at: number): void
  /** `from` is the earliest that the call can have begun. */
  callStarted(sessionId: string, call: { id: string; title: string; command: string | null; from: number }): void
  /** Without a `callId`, every open call. True if one that can start a process was open. */
  callEnded(sessionId: string, at: number, callId?: string): boolean
  /** Reads the table once for all sessions. If it rejects, nothing is taken to have ended. */
  refresh(): Promise<void>
  /** As `refresh`, and resolves only once what it found would outlive a crash. */
  refreshAndStore(): Promise<void>
  /** Gives undecided commands the time to show what they are, then refreshes. Returns those that ended meanwhile. */
  decide(sessionId: string): Promise<RunningCommand[]>
  /** A look at known ids alone: whether any of these commands has lost all of them. */
  anyEnded(commands: readonly { sessionId: string; id: string }[]): Promise<boolean>
  /** `application` if nothing is left of it but what Stop would spare. */
  nature(command: RunningCommand): Promise<'job' | 'service' | 'application'>
  /** Whether its processes are the very programs that its typed text names, and no others. */
  runsOnlyTyped(command: RunningCommand): boolean
  fileOperations(command: RunningCommand): Promise<number | null>
  /** Which of these sessions were short of a core since the last call. */
  slowed(sessionIds: readonly string[]): Promise<string[]>
  stop(sessionId: string, commandId: string): Promise<StopResult>
  /**
   * Ends every process of the session but applications, and returns the ids of those that would not end. It looks for
   * the marked orphans of a session that it has no record of, too.
   */
  stopAll(sessionId: string, surroundings?: string[]): Promise<number[]>
  /** As `Ownership.endEngine`. It returns the ids of those that would not end. */
  endEngine(
    sessionId: string,
    pids: readonly number[],
    endOwn: () => Promise<void>,
    surroundings?: string[],
  ): Promise<number[]>
}

/** The record of verdicts on long commands. */
export interface LongRunnerLog {
  /** A row whose `id` is already there is not written again. */
  append(row: LongRunnerRow): Promise<void>
  /** The newest finished row that is both `fullSuite` and `heavyLocal`. */
  fullCheckCost(): Promise<Json>
}
