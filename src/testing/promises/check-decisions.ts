import type { Decision } from '../../actors/contract/views.js'
import { type Commit, dueAtOf, saw } from './commit.js'

const NO_ACTIVITY = /^(user|due|agent|card|machine|report)\.|^(usage|ready|notice|unknown|process\.\w+|job\.\w+)$/

function* checkHold(commit: Commit, decisions: Decision[]): Iterable<string> {
  const { before, after, events } = commit
  const { hold } = after
  if (!hold) return
  if (hold.dueAt !== dueAtOf(after, 'hold')) yield 'The hold shows a deadline that the timer does not have.'
  // A request covers a hold, which then comes back as it was.
  if (before.requests.length > 0 && !before.hold) return
  const decided = decisions.findLast(({ outcome }) => outcome === 'hold')
  const was = decided ? { kind: decided.hold, dueAt: decided.dueAt } : before.hold
  if (was?.kind !== hold.kind) return yield `No decision records the ${hold.kind} hold.`
  const wasActive = events.some(({ type }) => !NO_ACTIVITY.test(type))
  const hasSlid = wasActive && hold.dueAt > (was.dueAt ?? 0) && hold.dueAt <= after.updatedAt + hold.windowMs
  if (hold.dueAt !== was.dueAt && !hasSlid) yield 'The deadline of a hold moved with no activity and no decision.'
}

/** P6: every decision is recorded with its rule, and the number shown is the one that the timer uses. */
export function* checkDecisions(commit: Commit): Iterable<string> {
  const { before, after, rows, events } = commit
  const decisions = rows.filter((row) => row.kind === 'decision')
  const decided = (outcome: Decision['outcome']): boolean => decisions.some((one) => one.outcome === outcome)
  if (decisions.some(({ rule, summary }) => !rule || !summary)) yield 'A decision names no rule, or gives no reason.'
  if ((decisions.at(-1) ?? before.decision)?.rule !== after.decision?.rule)
    yield 'The decision that is shown is not the last one in the transcript.'
  if (rows.some((row) => row.kind === 'reply' && !row.hidden) && decisions.length === 0)
    yield 'A turn ended with no decision.'

  const wasCovered = before.requests.length > 0 || before.snoozedUntil !== null
  const isNewItem =
    after.inbox && (after.inbox.raisedAt !== before.inbox?.raisedAt || after.inbox.reason !== before.inbox.reason)
  if (isNewItem && !wasCovered && !decided('surface')) yield `No decision records the ${after.inbox?.reason} item.`
  if (after.status === 'probing' && before.status !== 'probing' && !wasCovered && !decided('probe'))
    yield 'No decision records the probe.'
  yield* checkHold(commit, decisions)

  const [first] = events
  if (!first?.type.startsWith('due.') || saw(commit, 'machine.slept')) return
  const dueAt = dueAtOf(before, first.type.slice('due.'.length))
  if (dueAt === undefined || dueAt > after.updatedAt)
    yield `The timer fired ${first.type} before the time that was shown.`
}
