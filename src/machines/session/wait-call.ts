import { cutEnd } from '../../detect/cut-text.js'
import type { Letter, WaitEnding } from './context.js'
import { type ChartContext, type Draft, refuse, scaled, writeNotice } from './draft.js'
import type { Sent } from './events.js'
import { MAX_LINE_CHARS } from './limits.js'
import { post } from './mailbox.js'
import { fromBide } from './prompts.js'
import { isBlocked, isKept } from './unattended.js'
import { inWords, noteWork } from './wait.js'

const HOW: Record<WaitEnding, string> = {
  elapsed: 'Its time has passed.',
  condition: 'Its condition was met.',
  message: 'A message arrived.',
  stopped: 'It was stopped.',
  handed_over: 'It goes on outside the turn.',
  failed: 'Its condition cannot be watched.',
  denied: 'The user did not allow its condition to be watched.',
}

export function startWaitCall(session: Draft, { callId, durationMs, until, ...given }: Sent<'wait.called'>): void {
  const { now, capabilities } = session
  const reason = cutEnd(given.reason, MAX_LINE_CHARS)
  const windowMs = scaled(session, durationMs)
  const blockMs = capabilities.maxToolCallMs ?? Infinity
  const handOverAt = windowMs > blockMs ? now + blockMs : null
  session.waitCall = { callId, reason, startedAt: now, dueAt: now + windowMs, until, handOverAt }
  writeNotice(session, 'wait', `Waiting up to ${inWords(session, windowMs)}: ${reason}`)
  noteWork(session)
  session.raise({ type: 'wait.began' })
}

export function refuseSecondWait(session: Draft): void {
  refuse(session, `A wait is already under way ("${session.waitCall?.reason}"), and a session has one at a time.`)
}

export function mailForWaitCall(session: ChartContext): Letter[] {
  // To end the call would take its request away unanswered.
  if (session.requests.some(({ watch }) => watch)) return []
  const isNews = (letter: Letter): boolean =>
    letter.state !== 'draft' && !letter.stuck && letter.id !== session.turn?.opener
  return session.mailbox.filter((letter) => isNews(letter) && !isBlocked(session, letter) && !isKept(session, letter))
}

export function noteSeen({ waitCall }: Draft, { saw }: Sent<'wait.seen'>): void {
  if (waitCall) waitCall.seen = saw
}

export function answerWaitCall(session: Draft, ended: WaitEnding, saw?: string): void {
  const { waitCall, now, settings } = session
  if (!waitCall) return
  session.waitResult = {
    callId: waitCall.callId,
    ended,
    waitedMs: (now - waitCall.startedAt) * settings.timeScale,
    ...(saw && { saw }),
  }
  if (ended === 'message' || ended === 'condition') for (const letter of mailForWaitCall(session)) letter.urgent = true
  session.raise({ type: 'turn.unblocked' })
}

function endingText(session: Draft, ended: WaitEnding): string {
  const { reason, startedAt } = session.waitCall ?? { reason: '', startedAt: session.now }
  return `The wait for "${reason}" ended after ${inWords(session, session.now - startedAt)}. ${HOW[ended]}`
}

export function wakeFromWaitCall(session: Draft, ended: WaitEnding, saw?: string): void {
  const text = fromBide(`${endingText(session, ended)}${saw ? `\n${saw}\n` : ' '}Go on.`)
  post(session, { from: 'continue', text, urgent: true })
}

export function endWaitCall(session: Draft, ended: WaitEnding, saw?: string): void {
  writeNotice(session, 'wait', `${endingText(session, ended)}${saw ? `\n${saw}` : ''}`)
  session.waitCall = null
  session.raise({ type: 'wait.over' })
}
