import type { InboxReason, SessionView } from '../../actors/contract/views.js'

/** Why a run ends. It is the `reason` of the last line of `run --json`. */
export type Ending = InboxReason | 'resting' | 'archived' | 'stopped' | 'timeout' | 'interrupted' | 'terminated'

export const EXIT_CODES: Record<Ending, number> = {
  finished: 0,
  resting: 0,
  archived: 0,
  error: 1,
  stopped: 1,
  question: 3,
  permission: 4,
  wait_timeout: 5,
  timeout: 5,
  interrupted: 130,
  terminated: 143,
}

/** Whether a run ends on the session as it stands, and why. */
export function endingOf(session: SessionView): Ending | undefined {
  const { status, inbox, requests, jobs, countdown, snoozedUntil } = session
  const [request] = requests
  if (request) return request.kind === 'permission' ? 'permission' : 'question'
  if (inbox?.reason === 'question') return 'question'
  if (status === 'stopped' || status === 'archived') return status
  if (status !== 'surfaced' && status !== 'resting') return undefined
  // A countdown starts after the turn has ended, and would be lost with the run.
  if (countdown || snoozedUntil !== null || session.control === 'takeover') return undefined
  if (inbox?.reason !== 'wait_timeout') return inbox?.reason ?? (status === 'resting' ? 'resting' : undefined)
  // The end of a live job will wake the agent, so a time-out that Bide has not given up on is not yet the end.
  const isGivenUp = inbox.detail === 'handed_back' || inbox.detail === 'stalled'
  const willBeWoken = jobs.some(({ service }) => !service) || session.next.some(({ kind }) => kind === 'jobEnded')
  return isGivenUp || !willBeWoken ? 'wait_timeout' : undefined
}
