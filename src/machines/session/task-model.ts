/** How far some work differs from its base. A binary file counts no lines. */
export interface Changes {
  files: number
  added: number
  removed: number
}

export interface Worktree {
  /** The top of the user's checkout. */
  repository: string
  /** The top of the worktree. The session's `cwd` is in it. */
  folder: string
  branch: string
  /** What it starts from and is merged into: a branch's name, or a commit if that was no branch. */
  base: string
  /** As last measured, which is done after each turn. */
  changes: Changes | null
  /** The two commits between which its work lies, once it is merged. */
  range: { from: string; to: string } | null
  /** What became of its last merge, in words. */
  note: string | null
}

/** How a command of the user's ended. */
export interface CommandResult {
  passed: boolean
  /** Finishes the sentence "The command …". */
  how: string
  /** The end of its output. */
  output: string
}

interface Check {
  command: string
  attempts: number
  /** How often it has failed since the user last wrote. */
  failures: number
  /** A pass is forgotten when the next turn begins. */
  last: CommandResult | null
}

/** Something other than a slot that a queued session waits for. */
export interface Obstacle {
  /** The id of a session, or `budget` for `maxDailyUsd`. */
  id: string
  name: string
  /** All but `unfinished` need the user. */
  why: 'unfinished' | 'failed' | 'stopped' | 'discarded' | 'deleted' | 'spent'
}

/** What a session has of a worktree, a check and a place in the queue. */
export interface Task {
  /** The ids of the sessions that must succeed before its first turn. */
  after: string[]
  /** Empty unless it is queued. */
  obstacles: Obstacle[]
  /** When its first turn began. */
  startedAt: number | null
  check: Check | null
  worktree: Worktree | null
}
