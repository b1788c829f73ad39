import type { DeadlineKind, Status } from '../../actors/contract/views.js'
import type { Commit } from './commit.js'

/** A schedule or a parking timer does not count: neither brings a silent session to the user. */
const ENDS_SILENCE: Partial<Record<Status, DeadlineKind[]>> = {
  held: ['hold'],
  probing: ['probe'],
  running: ['stall', 'waitTool'],
  nudged: ['stall', 'waitTool'],
}

/** P2: nothing is silent for ever. */
export function* checkDeadlines({ after }: Commit): Iterable<string> {
  const { status, state, next, inbox, snoozedUntil } = after
  const kinds = ENDS_SILENCE[status]
  // A stop is bounded by the grace that its processes get, which is no stored deadline.
  if (kinds && state !== 'stopping' && !next.some(({ kind }) => kinds.includes(kind)))
    yield `The session is ${state} with no deadline.`
  const hasItem = inbox !== null || snoozedUntil !== null
  if (status === 'surfaced' && !hasItem) yield `The session is ${state} with nothing in the inbox.`
  if (status === 'resting' && hasItem) yield 'The session rests although it has an item.'
  if (after.waitCall && state !== 'stopping' && !next.some(({ kind }) => kind === 'waitTool'))
    yield 'A call of the wait tool has no deadline.'
}
