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

/** What a session hears of its worktree, its check and the queue. A `run` is the id that an effect gave. */
export type TaskEvent =
  | { type: 'user.merge' }
  | { type: 'user.discard' }
  /** `alarm` is for the inbox. Of all the sessions behind one obstacle, only one is given it. */
  | { type: 'queue.told'; obstacles: Obstacle[]; alarm?: string }
  | { type: 'queue.admitted' }
  /** Something that the user should know from the start. */
  | { type: 'task.noted'; text: string }
  | { type: 'worktree.ready'; run: string }
  | { type: 'worktree.failed'; run: string; text: string }
  | { type: 'worktree.measured'; changes: Changes }
  /** `before` and `after` stand for the content of the folder's files, and are null where that is not known. */
  | { type: 'check.ended'; run: string; result: CommandResult; before: string | null; after: string | null }
  | { type: 'merge.landed'; text: string; range: { from: string; to: string }; changes: Changes }
  /** With `forAgent`, that goes to the agent. `check` is the result of a check that failed on the merged work. */
  | { type: 'merge.failed'; text: string; forAgent?: string; check?: CommandResult }

/** Each may be done again after a crash, and then goes on where it was. */
export type TaskEffect =
  | { type: 'task.prepare' | 'task.check' | 'task.merge' | 'task.cancel'; run: string }
  | { type: 'task.measure' | 'task.remove' }
