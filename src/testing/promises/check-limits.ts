import type { Row, SessionView } from '../../actors/contract/views.js'
import { type Commit, dueAtOf, freshTally, type Memory, saw } from './commit.js'

const HOUR_MS = 3_600_000
const LONG_WAIT_HOURS = 6
const MAX_CHECK_INS = 3
const CHECK_INS = ['nudge', 'inbox-check-in', 'keep-alive-ended', 'wake-missed']
const USER_ENDS_WAIT = ['user.send', 'user.typed', 'user.stop', 'user.takeover', 'user.handoff', 'user.keepWaiting']

const countedFrom = ({ waiting }: SessionView): number | undefined => waiting?.renewedAt ?? waiting?.since

/** The session finishes, asks, fails or rests. A time-out or a permission leaves the wait as it is. */
function endsWait(row: Row): boolean {
  if (row.kind === 'request') return row.request !== 'permission'
  if (row.kind !== 'decision') return false
  if (row.outcome === 'surface') return row.reason !== 'wait_timeout' && row.reason !== 'permission'
  return row.rule === 'check' || row.outcome === 'rest' || row.outcome === 'archive'
}

function* count({ rows }: Commit, { wait }: Memory): Iterable<string> {
  for (const row of rows) {
    if (row.kind !== 'decision') continue
    if (row.rule === 'might-wait' && (wait.probes += 1) > 1) yield 'One wait had a second probe.'
    if (row.rule === 'nudge' && (wait.nudges += 1) > MAX_CHECK_INS) yield 'A fourth counted check-in was sent.'
    if (row.rule === 'inbox-check-in' && (wait.inboxCheckIns += 1) > MAX_CHECK_INS)
      yield 'A fourth inbox check-in was sent.'
    if (CHECK_INS.includes(row.rule) && wait.handedBack) yield 'Bide checked in on a wait that it had handed back.'
    wait.handedBack ||= row.detail === 'handed_back'
  }
}

function* checkHours(commit: Commit, { wait }: Memory): Iterable<string> {
  const { before, after, rows, settings } = commit
  if (!after.waiting) return
  const inHours = (hours: number): number =>
    (countedFrom(after) ?? 0) + Math.round((hours * HOUR_MS) / settings.timeScale)
  const longAt = inHours(LONG_WAIT_HOURS)
  if (countedFrom(after) !== countedFrom(before)) wait.limitAt = inHours(settings.maxWaitHours)
  if (after.updatedAt < longAt && dueAtOf(after, 'longWait') !== longAt) yield 'A wait has no deadline at 6 hours.'
  const hasCard = rows.some((row) => row.kind === 'notice' && row.topic === 'long_wait')
  const wasSurfaced = before.status === 'surfaced' || commit.events.length > 1
  if (saw(commit, 'due.longWait') && settings.longWaitCardEnabled && !wasSurfaced && !hasCard)
    yield 'A wait passed 6 hours with no card.'
  if (wait.limitAt === null || dueAtOf(after, 'waitLimit') === wait.limitAt) return
  if (after.updatedAt < wait.limitAt) yield 'A wait has no deadline at its limit.'
  else if (after.status === 'held') yield 'A wait is held past its limit.'
}

/**
 * A wake ends the wait as it is delivered, which no row shows until the agent has read it. By then a second one can be
 * waiting behind it, but not once the session is held.
 */
function mayWake(commit: Commit, memory: Memory): boolean {
  const hasFired = saw(commit, 'due.schedule')
  const may = hasFired || memory.wake !== 'none'
  const wasRead = commit.rows.some((row) => row.kind === 'message' && row.from === 'wake')
  if (hasFired) memory.wake = 'due'
  else if (wasRead) memory.wake = 'read'
  if (memory.wake === 'read' && commit.after.status === 'held') memory.wake = 'none'
  return may
}

/** P3: nothing loops. */
export function* checkLimits(commit: Commit, memory: Memory): Iterable<string> {
  const { before, after, rows } = commit
  const isAnotherWait = before.waiting !== null && countedFrom(before) !== countedFrom(after)
  const isDismissed = saw(commit, 'user.dismiss') && after.status !== 'held'
  const mayEnd = mayWake(commit, memory) || saw(commit, ...USER_ENDS_WAIT) || rows.some(endsWait) || isDismissed
  if (isAnotherWait && !mayEnd) yield 'A wait and its counts were forgotten, although nothing ended it.'
  if (mayEnd && (isAnotherWait || !after.waiting || saw(commit, ...USER_ENDS_WAIT))) memory.wait = freshTally()

  const hasWorked = saw(commit, 'tool.started', 'wait.called')
  const zero = { nudges: 0, inboxCheckIns: 0, handedBack: false }
  if (hasWorked) Object.assign(memory.wait, zero)
  if (after.waiting) yield* count(commit, memory)
  if (hasWorked) Object.assign(memory.wait, zero)
  yield* checkHours(commit, memory)
}
