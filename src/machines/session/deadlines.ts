import { currentItem } from './inbox.js'
import type { Deadline, DeadlineKind } from './model.js'
import { isCancelling, type Session } from './modes.js'

interface DeadlineRule {
  /** When it is due, in the states in which it counts. */
  at(session: Session): number | false | null | undefined
  /** What happens then. The end of a hold has its own words, in the chart. */
  text: string
}

/** While a request is open the agent cannot act, so its silence means nothing. */
const mayAct = (session: Session): boolean => !session.is('requestOpen')

/** Of two at one instant the one listed first goes first: a scheduled wake, the limits of the wait, then the hold. */
export const DEADLINES: Record<DeadlineKind, DeadlineRule> = {
  schedule: { at: (it) => !it.is('closed') && it.schedule?.nextAt, text: 'the schedule wakes it' },
  longWait: { at: (it) => it.wait?.longWaitAt, text: 'the wait counts as a long one' },
  waitLimit: { at: (it) => it.wait?.limitAt, text: 'the wait is handed back to you' },
  waitTool: { at: (it) => !it.is('askingToWatch') && it.waitCall?.dueAt, text: 'its wait call ends' },
  waitHandOver: {
    at: (it) => it.is('blocking') && it.waitCall?.handOverAt,
    text: "its wait call returns before the engine's time-out, and Bide holds it",
  },
  watch: {
    at: (it) => it.watches.length > 0 && Math.min(...it.watches.map(({ dueAt }) => dueAt)),
    text: 'your watch is given up, and Bide tells you',
  },
  droppedSignal: {
    at: (it) => mayAct(it) && it.turn?.droppedAt,
    text: 'its last message counts as the end of the turn',
  },
  hold: { at: (it) => mayAct(it) && it.hold?.dueAt, text: 'the hold ends' },
  probe: {
    at: (it) => mayAct(it) && it.probe?.dueAt,
    text: 'Bide stops waiting for an answer, and shows you the reply',
  },
  stall: {
    at: (it) => mayAct(it) && (it.is('open') || it.is('cancelling')) && !it.is('blocking') && it.turn?.stallAt,
    text: 'if it stays silent, Bide calls you',
  },
  cancel: {
    at: (it) => isCancelling(it) && it.turn?.cancelAt,
    text: 'if the turn has not ended, the engine is closed',
  },
  jobEnded: {
    at: (it) => !it.is('closed') && it.jobEndedAt !== 'turnEnd' && it.jobEndedAt,
    text: 'unless it wakes itself, Bide tells it that its job ended',
  },
  inboxCheckIn: { at: (it) => mayAct(it) && it.inboxCheckInAt, text: 'unless you act, Bide checks in' },
  snooze: { at: (it) => currentItem(it)?.snoozedUntil, text: 'it returns to the inbox' },
  countdown: { at: (it) => it.is('counting') && it.countdown?.dueAt, text: "the countdown's command runs" },
  check: { at: (it) => it.task?.run?.dueAt, text: 'if the command has not ended, Bide stops it' },
  park: { at: (it) => it.is('parkable') && it.parkAt, text: 'its idle engine is closed until the next message' },
}

const KINDS = Object.keys(DEADLINES) as DeadlineKind[]

/** Every deadline of a session, soonest first. */
export function deadlinesOf(session: Session): Deadline[] {
  if (session.is('stopping')) return []
  const deadlines: Deadline[] = []
  for (const kind of KINDS) {
    const dueAt = DEADLINES[kind].at(session)
    if (typeof dueAt === 'number') deadlines.push({ kind, dueAt })
  }
  return deadlines.sort((first, second) => first.dueAt - second.dueAt)
}
