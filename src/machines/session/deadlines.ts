import type { SessionContext } from './context.js'
import { currentItem } from './inbox.js'
import type { Deadline, DeadlineKind, Status } from './parts.js'

/**
 * Every deadline of a session, soonest first. Of two at one instant the one listed first here goes first: a scheduled
 * wake, then the limits of the wait, then the hold.
 */
export function deadlinesOf(session: SessionContext, status: Status): Deadline[] {
  const { turn, wait, hold, probe, waitCall, countdown, jobEndedAt, stopping } = session
  if (stopping) return []
  const isClosed = status === 'stopped' || status === 'archived'
  // While a request is open the agent cannot act, so its silence means nothing.
  const isBlocked = session.requests.length > 0
  const isTimed = !isBlocked && !probe && !hold && !(waitCall && !waitCall.detached)
  const dueAts: [DeadlineKind, number | null | undefined | false][] = [
    ['schedule', !isClosed && session.schedule?.nextAt],
    ['longWait', wait?.longWaitAt],
    ['waitLimit', wait?.limitAt],
    ['waitTool', waitCall?.dueAt],
    ['waitHandOver', waitCall?.handOverAt],
    ['droppedSignal', !isBlocked && turn?.droppedAt],
    ['hold', !isBlocked && hold?.dueAt],
    ['probe', !isBlocked && probe?.dueAt],
    ['stall', isTimed && turn?.stallAt],
    ['cancel', turn?.cancelAt],
    ['jobEnded', !isClosed && jobEndedAt !== 'turnEnd' && jobEndedAt],
    ['inboxCheckIn', !isBlocked && session.inboxCheckInAt],
    ['snooze', currentItem(session)?.snoozedUntil],
    ['countdown', countdown?.phase === 'counting' && countdown.dueAt],
    ['park', session.parkAt],
  ]
  const deadlines: Deadline[] = []
  for (const [kind, dueAt] of dueAts) if (typeof dueAt === 'number') deadlines.push({ kind, dueAt })
  return deadlines.sort((first, second) => first.dueAt - second.dueAt)
}
