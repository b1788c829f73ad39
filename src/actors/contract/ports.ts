import type { TurnReading } from '../../detect/turn-reading.js'
import type { Notification } from '../../machines/session/model.js'

/** The only source of time for the actors. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number
  /** Calls back once, at `dueAt` or as soon after as it can, and never before returning. Returns its cancel. */
  at(dueAt: number, callback: () => unknown): () => void
  /** How long the machine has slept since this clock was made. It only grows. */
  sleptMs?(): number
}

/** Keys sort part by part, numbers by value, and a key sorts before every longer key that starts with it. */
export type Key = readonly (string | number)[]

/** A `value` of null removes the key. */
export interface Write {
  key: Key
  value: string | null
}

interface Range {
  /** Only keys that start with these parts. */
  prefix: Key
  /** Begin just past this key, in the direction of the scan. */
  after?: Key
  reverse?: boolean
  limit?: number
}

/** Texts that must be gone from the disk once they are removed. Each call is done, and on disk, when it returns. */
export interface SecretFiles {
  /** Gives its name, which is the same for the same text. */
  keep(text: string): string
  read(name: string): string
  remove(name: string): void
  names(): string[]
}

/** An ordered, durable map. Reads see only what is committed. */
export interface Store {
  get(key: Key): string | undefined
  scan(range: Range): Iterable<{ key: Key; value: string }>
  count(prefix: Key): number
  /** All or nothing. Resolves once it is on disk, in the order of the calls. Calls of one tick share a flush. */
  commit(writes: readonly Write[]): Promise<void>
  secrets: SecretFiles
  /** What the records take on disk, with the space that was freed among them. */
  bytes(): number
  /** Writes the records anew, which leaves nothing of those that were removed. Commits go on meanwhile. */
  compact(): Promise<void>
  /** Writes the records of one instant to a new file, with those that `more` gives at that instant. */
  backUp(file: string, more: () => Write[]): Promise<void>
  close(): Promise<void>
}

export interface Notifier {
  /** Called after the commit that raised it. After a crash it may be called again with the same `id`. */
  notify(notification: Notification): void | Promise<void>
}

/** Returns the next prompt to advance a report, or nothing to let the ladder go on. It has 10 s; a throw is nothing. */
export type Gate = (report: { sessionId: string; text: string }) => string | undefined | Promise<string | undefined>

/** Says whether a reply is a wait. It has 10 s, after which `signal` aborts; on any failure the rules' verdict stands. */
export type SecondOpinion = (
  reply: { text: string; reading: TurnReading },
  signal: AbortSignal,
) => Promise<'waiting' | 'finished'>

/** Runs the command of a countdown, and resolves with its result in words. It never rejects. */
export type RunCommand = (run: { command: string; cwd: string; env: Record<string, string> }) => Promise<string>

/** Ends an engine's own process. It may first call `endToolServer`, which ends the server of Bide's tools. */
export type EndOwn = (endToolServer?: () => Promise<void>) => Promise<void>

/** The one proof of whose a process is. It spares applications and shared servers, with all that runs behind them. */
export interface Ownership {
  /**
   * Ends what goes with a session's engine: its tool servers, also if it has died, and what still runs below `pids`,
   * which are the engine's own. `endOwn` ends the engine itself; it is called once, when the rest is on record.
   */
  endEngine(sessionId: string, pids: readonly number[], endOwn: EndOwn): Promise<void>
  /** Whether a process has this `BIDE_SESSION` only because it runs in a terminal or server that an agent started. */
  onlyInherits(pid: number, marker: string): Promise<boolean>
}
