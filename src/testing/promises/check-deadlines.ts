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
export function* checkDeadlines({ after, rows }: Commit): Iterable<string> {
  const { status, state, next, inbox, snoozedUntil } = after
  const kinds = ENDS_SILENCE[status]
  // A stop is bounded by the grace that its processes get, which is no stored deadline.
  if (kinds && state !== 'stopping' && !next.some(({ kind }) => kinds.includes(kind)))
    yield `The session is ${state} with no deadline.`
  const hasItem = inbox !== null || snoozedUntil !== null
  if (status === 'surfaced' && !hasItem) yield `The session is ${state} with nothing in the inbox.`
  if (status === 'resting' && hasItem) yield 'The session rests although it has an item.'
  const last = rows.findLast(({ kind }) => kind === 'decision')
  const isHandedOver =
    after.mailbox.some((held) => held.state === 'handed') || rows.some(({ kind }) => kind === 'message')
  if (last?.kind === 'decision' && last.rule === 'unread-message' && state !== 'stopping' && !isHandedOver)
    yield 'The run goes on for a message of the user, which the agent was not given.'
  if (after.waitCall && state !== 'stopping' && !next.some(({ kind }) => kind === 'waitTool'))
    yield 'A call of the wait tool has no deadline.'
}
