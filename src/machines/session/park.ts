import { forgetProcess } from './engine-output.js'
import { MINUTE_MS } from './limits.js'
import { scaled, type Session } from './session.js'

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

/** An engine keeps the login that it started with, so only a new process can see a new one. */
export function parkAfterFailedLogin(session: Session): void {
  if (mayPark(session)) session.parkAt = session.now
}

export function park(session: Session): void {
  forgetProcess(session)
  session.out.effects.push({ type: 'engine.close' })
}
