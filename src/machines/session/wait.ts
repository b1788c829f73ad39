import { durationInWords } from '../../detect/duration-in-words.js'
import type { Wait } from './context.js'
import { clearCard, clearItem, raiseCard, surface } from './inbox.js'
import { HOUR_MS, LONG_WAIT_MS, MAX_COUNTED_CHECK_INS, MINUTE_MS } from './limits.js'
import type { Hold } from './parts.js'
import { recordDecision } from './record.js'
import { type Judged, scaled, type Session } from './session.js'

function freshWait(session: Session): Wait {
  const { now, settings } = session
  return {
    startedAt: now,
    longWaitAt: now + scaled(session, LONG_WAIT_MS),
    limitAt: now + scaled(session, settings.maxWaitHours * HOUR_MS),
    idleSince: now,
    probed: false,
    nudges: 0,
    inboxCheckIns: 0,
    checkIns: 0,
    checkedInSinceWork: false,
    missedWakeChecked: false,
    overdue: false,
    handedBack: false,
    on: 'something that it did not name',
  }
}

/** The wait under way, which begins now if there is none. */
export function currentWait(session: Session): Wait {
  return (session.wait ??= freshWait(session))
}

export function endWait(session: Session): void {
  session.wait = null
  clearCard(session, 'long_wait')
}

export function noteWork({ wait, now }: Session): void {
  if (!wait) return
  Object.assign(wait, { nudges: 0, inboxCheckIns: 0, idleSince: now, checkedInSinceWork: false, handedBack: false })
}

/** A stretch of real time as the user's clock counts it. */
export function inWords(session: Session, realMs: number): string {
  return durationInWords(realMs * session.settings.timeScale)
}

export function holdFor(session: Session, kind: Hold['kind'], windowMs: number, on: string): Hold {
  return { kind, windowMs, dueAt: session.now + windowMs, on }
}

export function startHold(session: Session, hold: Hold, rule: string, judged?: Judged): void {
  const wait = currentWait(session)
  wait.on = hold.on
  session.hold = hold
  if (wait.overdue) return
  const summary = `Waiting on ${hold.on}, for up to ${inWords(session, hold.dueAt - session.now)}.`
  recordDecision(session, { outcome: 'hold', rule, summary, hold: hold.kind, dueAt: hold.dueAt }, judged)
}

export function keepWaiting(session: Session): void {
  const { probed, missedWakeChecked, on } = currentWait(session)
  session.wait = { ...freshWait(session), probed, missedWakeChecked }
  clearItem(session)
  const windowMs = scaled(session, session.settings.keepWaitingMinutes * MINUTE_MS)
  startHold(session, holdFor(session, 'extended', windowMs, on), 'keep-waiting')
}

function story(session: Session, { startedAt, on, checkIns }: Wait): string {
  const tried =
    checkIns === 0 ? 'Bide sent no check-in' : `Bide checked in ${checkIns === 1 ? 'once' : `${checkIns} times`}`
  return `Waited ${inWords(session, session.now - startedAt)} on ${on}; ${tried}.`
}

export function handBack(session: Session): void {
  const wait = currentWait(session)
  wait.handedBack = true
  session.hold = null
  const why = wait.overdue ? 'That is the limit for one wait: your turn.' : 'Checked in 3/3, your turn.'
  const text = `${story(session, wait)} ${why}`
  const rule = wait.overdue ? 'wait-limit' : 'check-ins-spent'
  surface(session, { reason: 'wait_timeout', detail: 'handed_back', text, rule, summary: text })
}

export function raiseWaitTimeout(session: Session): void {
  const wait = currentWait(session)
  if (wait.handedBack || wait.inboxCheckIns >= MAX_COUNTED_CHECK_INS) return handBack(session)
  const detail = session.hold?.kind === 'keep_alive' && wait.checkedInSinceWork ? 'idle' : 'silent'
  const seen =
    detail === 'idle'
      ? `The agent has done no work for ${inWords(session, session.now - wait.idleSince)}.`
      : 'Nothing came back.'
  const text = `${story(session, wait)} ${seen}`
  session.hold = null
  const quietly = wait.inboxCheckIns > 0
  if (!surface(session, { reason: 'wait_timeout', detail, text, rule: `wait-${detail}`, summary: text, quietly }))
    return
  const { inboxAutoCheckInEnabled, inboxAutoCheckInMultiple, waitingPeriodMinutes } = session.settings
  if (!inboxAutoCheckInEnabled || session.control !== 'bide') return
  session.inboxCheckInAt = session.now + scaled(session, inboxAutoCheckInMultiple * waitingPeriodMinutes * MINUTE_MS)
}

export function passLongWait(session: Session): void {
  const wait = currentWait(session)
  wait.longWaitAt = null
  if (!session.settings.longWaitCardEnabled) wait.overdue = true
}

export function raiseLongWaitCard(session: Session): void {
  const text = `${story(session, currentWait(session))} It is still waiting.`
  if (session.settings.longWaitCardEnabled) raiseCard(session, { id: 'long_wait', kind: 'long_wait', text })
}

export function passWaitLimit(session: Session): void {
  Object.assign(currentWait(session), { limitAt: null, overdue: true })
}
