import type { VNode } from 'preact'
import type { SessionView } from 'bide/client'

export function StatusBadge({ session }: { session: SessionView }): VNode {
  return (
    <span class={`status is-${session.status}`}>
      {session.status}
      {session.nudge !== null && ` ${session.nudge} of 3`}
    </span>
  )
}
