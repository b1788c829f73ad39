import { durationInWords } from '../../detect/duration-in-words.js'
import type { Sent } from './events.js'
import { raiseCard } from './inbox.js'
import { writeNotice } from './record.js'
import { openRequest } from './requests.js'
import { scaled, type Session } from './session.js'

/** The command runs outside the engine's sandbox, so it needs a permission that shows it. */
export function askForCountdown(
  session: Session,
  { callId, reason, delayMs, command }: Sent<'countdown.called'>,
): void {
  session.countdown = { callId, phase: 'asking', reason, command, delayMs: scaled(session, delayMs), dueAt: null }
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

export function approveCountdown({ countdown }: Session): void {
  if (countdown) countdown.phase = 'approved'
}

export function armCountdown(session: Session): void {
  const { countdown, now } = session
  if (countdown) Object.assign(countdown, { phase: 'counting', dueAt: now + countdown.delayMs })
}

export function dropCountdown(session: Session, why: string): void {
  session.requests = session.requests.filter((request) => !request.countdown)
  session.countdown = null
  writeNotice(session, 'countdown', `The countdown's command was not run: ${why}.`)
}

export function missCountdown(session: Session): void {
  const text = `The countdown for "${session.countdown?.reason}" ran out while Bide was down, so its command was not run.`
  session.countdown = null
  raiseCard(session, { id: 'session_update', kind: 'session_update', text })
}

export function runCountdown(session: Session): void {
  const { countdown } = session
  if (!countdown) return
  countdown.phase = 'running'
  session.out.effects.push({ type: 'countdown.run', callId: countdown.callId, command: countdown.command })
}

export function noteCountdownResult(session: Session, { result }: Sent<'countdown.ran'>): void {
  writeNotice(session, 'countdown', `${session.countdown?.command}\n${result}`)
  session.countdown = null
}
