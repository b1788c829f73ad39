import { forgetProcess } from './engine-output.js'
import type { Sent } from './events.js'
import { clearItem } from './inbox.js'
import { isWritten } from './mailbox.js'
import { recordDecision, writeNotice } from './record.js'
import { closeRequests } from './requests.js'
import type { Session } from './session.js'
import { closeTurn } from './turn.js'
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
