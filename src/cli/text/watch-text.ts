import type { WatchView } from '../../actors/contract/views.js'
import { formatDeadline, formatTime } from './terminal-text.js'

/** What is watched, what was last seen and when the next look is, a line for each that is known. */
export function describeWatch({ by, until, what, seen, lookedAt, nextLookAt, actor }: WatchView): string[] {
  const isPolled = actor !== null && !('session' in until)
  return [
    `until ${what}${by === 'user' ? ' (set by you)' : ''}`,
    ...(seen === null || lookedAt === null ? [] : [`last seen at ${formatTime(lookedAt)}: ${seen}`]),
    ...(isPolled ? [`next look ${nextLookAt === null ? 'is under way' : `at ${formatDeadline(nextLookAt)}`}`] : []),
  ]
}
