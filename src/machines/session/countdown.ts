import { durationInWords } from '../../detect/duration-in-words.js'
import { type Draft, present, scaled, writeNotice } from './draft.js'
import type { Sent } from './events.js'
import { raiseUpdate } from './inbox.js'
import { openRequest, removeRequests } from './requests.js'

/** The command runs outside the engine's sandbox, so it needs a permission that shows it. */
export function askForCountdown(session: Draft, { callId, reason, delayMs, command }: Sent<'countdown.called'>): void {
  session.countdown = { callId, reason, command, delayMs: scaled(session, delayMs), dueAt: null }
  const text = `Run this outside the sandbox, ${durationInWords(delayMs)} after the turn ends (${reason}):\n${command}`
  openRequest(session, {
    id: callId,
    kind: 'permission',
    tool: 'countdown_start',
    text,
    input: { reason, command },
    countdown: true,
  })
}

export function armCountdown(session: Draft): void {
  const { countdown, now } = session
  if (countdown) countdown.dueAt = now + countdown.delayMs
}

export function dropCountdown(session: Draft, why: string): void {
  removeRequests(
    session,
    session.requests.filter((request) => request.countdown),
  )
  session.countdown = null
  writeNotice(session, 'countdown', `The countdown's command was not run: ${why}.`)
}

export function missCountdown(session: Draft): void {
  const text = `The countdown for "${session.countdown?.reason}" ran out while Bide was down, so its command was not run.`
  session.countdown = null
  raiseUpdate(session, text)
}

export function runCountdown(session: Draft): void {
  const { callId, command } = present(session.countdown)
  session.out.effects.push({ type: 'countdown.run', callId, command })
}

export function noteCountdownResult(session: Draft, { result }: Sent<'countdown.ran'>): void {
  writeNotice(session, 'countdown', `${session.countdown?.command}\n${result}`)
  session.countdown = null
}
