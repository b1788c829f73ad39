import { durationInWords } from '../../detect/duration-in-words.js'
import type { Wait } from './context.js'
import { type ChartContext, type Draft, present, recordDecision, scaled, type StepScope } from './draft.js'
import type { Judged } from './events.js'
import { clearCard, clearItem, raiseCard, surface } from './inbox.js'
import { HOUR_MS, LONG_WAIT_MS, MINUTE_MS } from './limits.js'
import type { Hold } from './model.js'

export function freshWait(session: Draft): Wait {
  const { now, settings } = session
  return {
    startedAt: now,
    longWaitAt: now + scaled(session, LONG_WAIT_MS),
    limitAt: now + scaled(session, settings.maxWaitHours * HOUR_MS),
    idleSince: now,
    probed: false,
    inboxCheckIns: 0,
    checkIns: 0,
    checkedInSinceWork: false,
    missedWakeChecked: false,
    on: 'something that it did not name',
  }
}

export function endWait(session: Draft): void {
  session.wait = null
  clearCard(session, 'long_wait')
}

export function noteWork(session: Draft): void {
  if (!session.wait) return
  Object.assign(session.wait, { inboxCheckIns: 0, idleSince: session.now, checkedInSinceWork: false })
  session.raise({ type: 'work.done' })
}

/** A stretch of real time as the user's clock counts it. */
export function inWords(session: Draft, realMs: number): string {
  return durationInWords(realMs * session.settings.timeScale)
}

export function holdFor(session: Pick<StepScope, 'now'>, kind: Hold['kind'], windowMs: number, on: string): Hold {
  return { kind, windowMs, dueAt: session.now + windowMs, on }
}

export function recordHold(session: Draft, hold: Hold, rule: string, judged?: Judged): void {
  const summary = `Waiting on ${hold.on}, for up to ${inWords(session, hold.dueAt - session.now)}.`
  recordDecision(session, { outcome: 'hold', rule, summary, hold: hold.kind, dueAt: hold.dueAt }, judged)
}

export function extendedHold(session: ChartContext): Hold {
  const windowMs = scaled(session, session.settings.keepWaitingMinutes * MINUTE_MS)
  return holdFor(session, 'extended', windowMs, present(session.wait).on)
}

export function keepWaiting(session: Draft): void {
  const { startedAt, checkIns, probed, missedWakeChecked, on } = present(session.wait)
  session.wait = { ...freshWait(session), startedAt, renewedAt: session.now, checkIns, probed, missedWakeChecked, on }
  clearItem(session)
  recordHold(session, extendedHold(session), 'keep-waiting')
}

function story(session: Draft, { startedAt, on, checkIns }: Wait): string {
  const tried =
    checkIns === 0 ? 'Bide sent no check-in' : `Bide checked in ${checkIns === 1 ? 'once' : `${checkIns} times`}`
  return `Waited ${inWords(session, session.now - startedAt)} on ${on}; ${tried}.`
}

export function handBack(session: Draft): void {
  const wait = present(session.wait)
  session.raise({ type: 'wait.handedBack' })
  const why = session.is('overdue') ? 'That is the limit for one wait: your turn.' : 'Checked in 3/3, your turn.'
  const text = `${story(session, wait)} ${why}`
  const rule = session.is('overdue') ? 'wait-limit' : 'check-ins-spent'
  surface(session, { reason: 'wait_timeout', detail: 'handed_back', text, rule, summary: text })
}

export function raiseWaitTimeout(session: Draft): void {
  const wait = present(session.wait)
  const detail = session.hold?.kind === 'keep_alive' && wait.checkedInSinceWork ? 'idle' : 'silent'
  const seen =
    detail === 'idle'
      ? `The agent has done no work for ${inWords(session, session.now - wait.idleSince)}.`
      : 'Nothing came back.'
  const text = `${story(session, wait)} ${seen}`
  const quietly = wait.inboxCheckIns > 0
  if (!surface(session, { reason: 'wait_timeout', detail, text, rule: `wait-${detail}`, summary: text, quietly }))
    return
  const { inboxAutoCheckInEnabled, inboxAutoCheckInMultiple, waitingPeriodMinutes } = session.settings
  if (!inboxAutoCheckInEnabled || !session.is('supervised') || !session.is('unmerged')) return
  session.inboxCheckInAt = session.now + scaled(session, inboxAutoCheckInMultiple * waitingPeriodMinutes * MINUTE_MS)
}

export function passLongWait(session: Draft): void {
  present(session.wait).longWaitAt = null
}

export function raiseLongWaitCard(session: Draft): void {
  const text = `${story(session, present(session.wait))} It is still waiting.`
  raiseCard(session, { id: 'long_wait', kind: 'long_wait', text })
}

export function passWaitLimit(session: Draft): void {
  present(session.wait).limitAt = null
}
