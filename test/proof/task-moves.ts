import type { SessionContext } from '../../src/machines/session/context.js'
import type { SessionEvent } from '../../src/machines/session/events.js'

type Now = { session: SessionContext }

const runOf = ({ session }: Now): string => session.task?.run?.id ?? 'none'
const checked = (passed: boolean, files: string | null) => (now: Now) =>
  ({
    type: 'check.ended',
    run: runOf(now),
    result: { passed, how: `exited with code ${passed ? 0 : 1}`, output: 'Ran 3 tests.' },
    before: files,
    after: files,
  }) as const
const changes = { files: 1, added: 1, removed: 0 }

/** What a session hears of the queue, its check and its worktree. */
export const TASK_MOVES = {
  unblocked: () => ({ type: 'queue.told', obstacles: [] }),
  blocked: () => ({ type: 'queue.told', obstacles: [{ id: 'a', name: 'a', why: 'failed' }], alarm: 'a failed.' }),
  admit: () => ({ type: 'queue.admitted' }),
  noted: () => ({ type: 'task.noted', text: 'Another session is at work there.' }),
  prepared: (now) => ({ type: 'worktree.ready', run: runOf(now) }),
  setupFails: (now) => ({ type: 'worktree.failed', run: runOf(now), text: 'The set-up failed.' }),
  measured: () => ({ type: 'worktree.measured', changes }),
  checkPasses: checked(true, null),
  checkFails: checked(false, null),
  checkFailsAlike: checked(false, 'same'),
  merge: () => ({ type: 'user.merge' }),
  discard: () => ({ type: 'user.discard' }),
  landed: () => ({ type: 'merge.landed', text: 'Merged.', range: { from: 'a', to: 'b' }, changes }),
  conflict: () => ({ type: 'merge.failed', text: 'A conflict.', forAgent: 'Resolve it.' }),
  mergeRefused: () => ({ type: 'merge.failed', text: 'The checkout has a change.' }),
} satisfies Record<string, (now: Now) => SessionEvent>
