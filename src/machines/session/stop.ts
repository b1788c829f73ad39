import { forgetProcess } from './engine-output.js'
import { loseProcess } from './failure.js'
import { clearItem } from './inbox.js'
import { CANCEL_GRACE_MS, MINUTE_MS } from './limits.js'
import { hasUnreadUserMessage, isWritten } from './mailbox.js'
import type { Sent } from './messages.js'
import { recordDecision, writeNotice } from './record.js'
import { closeRequests } from './requests.js'
import { refuse, scaled, type Session } from './session.js'
import { closeTurn, restartStall } from './turn.js'
import { endWait } from './wait.js'

export function beginStop(session: Session, { to }: Sent<'user.stop'>): void {
  const wasBusy = session.turn !== null || session.hold !== null || session.probe !== null
  closeTurn(session)
  if (to === 'suspended') closeRequests(session, session.requests, { keepPermissions: true })
  else clearItem(session)
  session.stopping = to === 'suspended' ? (session.item || !wasBusy ? 'resting' : 'stopped') : to
  Object.assign(session, { hold: null, probe: null, requests: [], jobEndedAt: null, inboxCheckInAt: null, failures: 0 })
  endWait(session)
  if (session.countdown?.phase !== 'running') session.countdown = null
  // Sending these would start the work again.
  session.mailbox = session.mailbox.filter(isWritten).map((letter) => ({ ...letter, state: 'draft' }))
  if (session.control === 'takeover') session.control = 'bide'
  session.out.effects.push({ type: 'engine.stop' })
}

export function finishStop(session: Session): void {
  const { stopping } = session
  forgetProcess(session)
  for (const { description } of session.jobs)
    writeNotice(session, 'job', `The background job "${description}" was stopped.`)
  Object.assign(session, { stopping: null, jobs: [], endedJobs: [], jobEndedAt: null })
  if (stopping === 'resting') return
  const outcome = stopping === 'archived' ? 'archive' : 'rest'
  recordDecision(session, {
    outcome,
    rule: `user-${stopping === 'archived' ? 'archive' : 'stop'}`,
    summary: `The session was ${stopping}.`,
  })
}

export function interrupt(session: Session): void {
  if (!session.turn) return
  restartStall(session)
  session.turn.cancelAt ??= session.now + CANCEL_GRACE_MS
  session.requests = []
  if (session.countdown?.dueAt === null) session.countdown = null
  session.out.effects.push({ type: 'engine.interrupt' })
}

/** The engine ignored the cancel, so its process is closed. The next message resumes it. */
export function forceInterrupt(session: Session): void {
  const opener = closeTurn(session)?.opener
  writeNotice(session, 'failure', 'The engine ignored the cancel, so Bide closed it. The next message resumes it.')
  loseProcess(session)
  session.mailbox = session.mailbox.filter((letter) => letter.id !== opener || isWritten(letter))
  for (const letter of session.mailbox) if (letter.id === opener) letter.state = 'draft'
  Object.assign(session, { probe: null, jobEndedAt: null })
  session.out.effects.push({ type: 'engine.close' })
  session.verdict = hasUnreadUserMessage(session)
    ? { rule: 'unread-message', outcome: 'deliver' }
    : { rule: 'interrupted', outcome: 'rest' }
}

function mayPark(session: Session): boolean {
  const { process, turn, probe, jobs, requests, mailbox, capabilities, control, stopping } = session
  if (process.state === 'closed' || turn || probe || stopping || !capabilities.resume || control !== 'bide')
    return false
  // An engine whose job has just ended may be about to wake itself.
  if (typeof session.jobEndedAt === 'number') return false
  return jobs.length === 0 && requests.length === 0 && !mailbox.some(({ state }) => state === 'handed')
}

export function parkTimerIsStale(session: Session): boolean {
  return mayPark(session) !== (session.parkAt !== null)
}

export function setParkTimer(session: Session): void {
  const idleFrom = Math.max(session.now, session.ownWakeAt ?? 0)
  session.parkAt = mayPark(session)
    ? idleFrom + scaled(session, session.settings.parkIdleEngineMinutes * MINUTE_MS)
    : null
}

export function park(session: Session): void {
  forgetProcess(session)
  session.out.effects.push({ type: 'engine.close' })
}

export function takeOver(session: Session): void {
  const { name, turn, probe, jobs, requests, conversationId, control } = session
  if (control !== 'bide')
    return refuse(session, `${name} is in a terminal already; go on with it there, or stop it first.`)
  if (session.stopping) return refuse(session, `${name} is being stopped; try again when it has.`)
  if (!conversationId) return refuse(session, `${name} has no conversation yet; send it a message first.`)
  if (turn || probe || requests.length > 0)
    return refuse(session, `${name} is in a turn; wait for its end, or interrupt it first.`)
  if (jobs.some(({ found }) => !found)) {
    return refuse(
      session,
      `${name} has a background job that would end with its engine; wait for it, or stop the session first.`,
    )
  }
  park(session)
  clearItem(session)
  endWait(session)
  Object.assign(session, { control: 'takeover', hold: null, jobEndedAt: null })
  writeNotice(
    session,
    'takeover',
    "You took it over in the engine's own terminal. Automatic turns pause until that exits.",
  )
}
