import type { SessionView } from '../../actors/contract/views.js'
import { type Commit, type Memory, saw } from './commit.js'

const AT_WORK = ['running', 'nudged', 'probing', 'checking']

/** P9: a check decides what is done, and a queued session starts only on the queue's word. */
export function* checkTask(commit: Commit, memory: Memory): Iterable<string> {
  const { before, after, rows, events } = commit
  const check = after.task?.check
  const decisions = rows.filter((row) => row.kind === 'decision')
  // The user may also type in a terminal that they have taken over.
  if (saw(commit, 'user.typed')) memory.sentBack = 0
  if (check && before.control === 'bide' && after.control === 'bide') {
    const hasPassed = events.some(({ type, result }) => type === 'check.ended' && Object(result).passed === true)
    const isNew = after.finishedAt !== null && after.finishedAt !== before.finishedAt
    // A reply that its lead could not take comes back in a later commit than the one that passed it.
    const saysFinished = decisions.some(({ reason, rule }) => reason === 'finished' && rule !== 'lead-gone')
    if (!hasPassed && (isNew || saysFinished)) yield 'The session finished, although its check has not passed.'
    const sentBack = memory.sentBack + decisions.filter(({ rule }) => rule === 'check-failed').length
    const startsAfresh =
      hasPassed ||
      saw(commit, 'user.send', 'merge.failed') ||
      rows.some((row) => row.kind === 'message' && row.from === 'user')
    memory.sentBack = startsAfresh ? 0 : sentBack
    if (memory.sentBack >= check.attempts) yield 'The work was sent back after its last attempt.'
  }
  if (before.status !== 'queued' || !AT_WORK.includes(after.status) || after.state === 'stopping') return
  const wasFree = before.task?.obstacles.length === 0 || saw(commit, 'queue.told')
  if (!wasFree || !saw(commit, 'queue.admitted')) yield 'A queued session started before its turn.'
}

function takesSlot({ status, state, waitCall, hold, jobs, requests }: SessionView): boolean | 'perhaps' {
  if (hold?.kind === 'rate_limit' || jobs.some(({ service }) => !service) || status === 'checking') return true
  if (state === 'stopping' || state === 'surfaced.stalled' || status === 'held') return 'perhaps'
  if (requests.length > 0) return 'perhaps'
  return AT_WORK.includes(status) && !waitCall
}

/** P9 across sessions, between two moments at which a supervisor had nothing left to do. */
export function* checkQueue(before: SessionView[], after: SessionView[], maxRunning: number): Iterable<string> {
  const earlier = ({ id }: SessionView): SessionView | undefined => before.find((one) => one.id === id)
  const untouched = after.filter((view) => earlier(view) === view)
  for (const view of after) {
    const { status, task } = view
    const firsts = after.filter(({ id }) => task?.after.includes(id))
    if (status === 'queued') {
      const mayStart = firsts.every(
        ({ finishedAt, inbox, snoozed }) => finishedAt !== null && (inbox ?? snoozed)?.reason !== 'error',
      )
      const isSpent = task?.obstacles.some(({ why }) => why === 'spent')
      if (mayStart && !isSpent && after.filter(takesSlot).length < maxRunning)
        yield 'A session stays queued for nothing.'
    } else if (task?.startedAt && !earlier(view)?.task?.startedAt && view.control === 'bide') {
      if (untouched.filter((other) => takesSlot(other) === true).length >= maxRunning)
        yield 'A first turn began while maxRunning was full.'
      if (firsts.some((first) => untouched.includes(first) && first.finishedAt === null))
        yield 'A first turn began before a session that it comes after had succeeded.'
    }
  }
}
