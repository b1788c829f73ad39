import type { Changes, CommandResult, Obstacle } from './task-model.js'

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
