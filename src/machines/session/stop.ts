import { type Draft, present, recordDecision, writeNotice } from './draft.js'
import { decide } from './end-turn.js'
import { forgetProcess } from './engine-output.js'
import type { Sent } from './events.js'
import { loseProcess } from './failure.js'
import { clearItem } from './inbox.js'
import { CANCEL_GRACE_MS } from './limits.js'
import { hasUnreadUserMessage, isWritten } from './mailbox.js'
import { dropWatches } from './outside.js'
import { closeRequests, removeRequests } from './requests.js'
import { closeTurn, restartStall } from './turn.js'

// The three ways in which the user cuts a session short: Interrupt, Stop and a takeover.

export function interrupt(session: Draft): void {
  present(session.turn).cancelAt ??= session.now + CANCEL_GRACE_MS
  restartStall(session)
  removeRequests(session, session.requests)
  session.out.effects.push({ type: 'engine.interrupt' })
}

/** The engine ignored the cancel, so its process is closed. The next message resumes it. */
export function forceInterrupt(session: Draft): void {
  const opener = closeTurn(session)?.opener
  writeNotice(session, 'failure', 'The engine ignored the cancel, so Bide closed it. The next message resumes it.')
  loseProcess(session)
  session.mailbox = session.mailbox.filter((letter) => letter.id !== opener || isWritten(letter))
  for (const letter of session.mailbox) if (letter.id === opener) letter.state = 'draft'
  session.jobEndedAt = null
  session.out.effects.push({ type: 'engine.close' })
  if (hasUnreadUserMessage(session)) decide(session, { type: 'verdict.deliver', rule: 'unread-message' })
  else decide(session, { type: 'verdict.rest', rule: 'interrupted' })
}

export function beginStop(session: Draft, { to }: Sent<'user.stop'>): void {
  closeTurn(session)
  if (to === 'suspended') closeRequests(session, session.requests, { keepPermissions: true })
  else clearItem(session)
  removeRequests(session, session.requests)
  Object.assign(session, { jobEndedAt: null, inboxCheckInAt: null, failures: 0 })
  dropWatches(session)
  // Sending these would start the work again.
  session.mailbox = session.mailbox.filter(isWritten).map((letter) => ({ ...letter, state: 'draft' }))
  session.out.effects.push({ type: 'engine.stop' })
}

export function finishStop(session: Draft): void {
  forgetProcess(session)
  for (const { description } of session.jobs)
    writeNotice(session, 'job', `The background job "${description}" was stopped.`)
  Object.assign(session, { jobs: [], endedJobs: [], jobEndedAt: null })
}

export function recordStopped(session: Draft): void {
  recordDecision(session, { outcome: 'rest', rule: 'user-stop', summary: 'The session was stopped.' })
}

export function recordArchived(session: Draft): void {
  recordDecision(session, { outcome: 'archive', rule: 'user-archive', summary: 'The session was archived.' })
}

export function takeOver(session: Draft): void {
  loseProcess(session)
  session.out.effects.push({ type: 'engine.close' })
  clearItem(session)
  session.jobEndedAt = null
  writeNotice(
    session,
    'takeover',
    "You took it over in the engine's own terminal. Automatic turns pause until that exits.",
  )
}
