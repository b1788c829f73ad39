import { durationInWords } from '../../detect/duration-in-words.js'
import type { WaitCondition } from '../../detect/wait-condition.js'
import { type Draft, present } from './draft.js'
import { openRequest, removeRequests } from './requests.js'

// Bide watches from outside the engine's sandbox, so a wait that reaches further than this machine's own ports asks first.

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/

/** What the user is asked to allow. Undefined for a condition that needs no permission. */
export function permissionFor(until: WaitCondition | null | undefined): { how: string; what: string } | undefined {
  if (until && 'command' in until)
    return { how: `Run this outside the sandbox every ${until.everySeconds} s until it succeeds`, what: until.command }
  const url = until && 'url' in until ? new URL(until.url) : undefined
  if (!url || LOOPBACK.test(url.hostname)) return undefined
  return { how: 'Request this address from outside the sandbox until it answers', what: url.href }
}

export function askToWatch(session: Draft): void {
  const { callId, reason, until, startedAt, dueAt } = present(session.waitCall)
  const { how, what } = present(permissionFor(until))
  const limit = durationInWords((dueAt - startedAt) * session.settings.timeScale)
  const text = `${how}, for up to ${limit} (${reason}):\n${what}`
  openRequest(session, { id: callId, kind: 'permission', tool: 'wait', text, input: { reason, until }, watch: true })
}

/** The time that the user took to answer is no part of the wait. */
export function beginWatching(session: Draft): void {
  const { waitCall, now } = session
  if (waitCall) Object.assign(waitCall, { startedAt: now, dueAt: now + waitCall.dueAt - waitCall.startedAt })
}

export function withdrawWatchRequest(session: Draft): void {
  removeRequests(
    session,
    session.requests.filter(({ watch }) => watch),
  )
}
