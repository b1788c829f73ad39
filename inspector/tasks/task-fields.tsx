import type { Params } from 'bide/client'
import type { VNode } from 'preact'
import type { FieldReader } from '../widgets/form.js'

/** What the fields ask of `create`. */
export function taskParams(field: FieldReader): Params<'create'> {
  const [worktree, check, attempts] = [field('worktree') !== undefined, field('check'), field('attempts')]
  return {
    ...(worktree && { worktree, base: field('base') }),
    ...(check && { check, attempts: attempts === undefined ? undefined : Number(attempts) }),
    after: field('after')
      ?.split(/\s*,\s*/)
      .filter(Boolean),
  }
}

/** The part of the new-session form that makes the session a task. */
export function TaskFields(): VNode {
  return (
    <>
      <label>
        Check, run outside any sandbox
        <input type="text" name="check" placeholder="Optional, such as npm test" />
      </label>
      <label>
        Attempts
        <input type="number" name="attempts" min={1} max={100} placeholder="3" />
      </label>
      <label>
        After these sessions
        <input type="text" name="after" placeholder="Optional, such as A, B" />
      </label>
      <label class="tick">
        <input type="checkbox" name="worktree" />
        In a git worktree of its own
      </label>
      <label>
        Base
        <input type="text" name="base" maxLength={400} placeholder="The folder's branch" />
      </label>
    </>
  )
}
