import { climbLadder } from '../../detect/ladder.js'
import type { Failure } from '../engine-event.js'
import type { Turn } from './context.js'
import { forgetProcess, type Reported } from './engine-output.js'
import { noteJobEnd } from './jobs.js'
import { finishOriginal } from './judge-probe.js'
import { factsOf, holdOfKind, judge } from './judge-reply.js'
import { FARTHEST_RESET_MS, MAX_FAILURES, MINUTE_MS, RESET_STAGGER_MS } from './limits.js'
import { hand, isSecret, isWritten, post, takeBackUnread } from './mailbox.js'
import { fromBide } from './prompts.js'
import { recordDecision, writeNotice } from './record.js'
import { closeRequests } from './requests.js'
import { scaled, type Session, type Verdict } from './session.js'
import { closeTurn, restartStall } from './turn.js'
import { holdFor } from './wait.js'

function rateLimitVerdict(session: Session, failure: Failure, slot: number): Verdict {
  const inMs = Math.max(0, (failure.resetAt ?? Infinity) - session.now)
  if (!session.settings.resumeAfterRateLimit || inMs > FARTHEST_RESET_MS || session.control !== 'bide') {
    return { rule: 'failure', outcome: 'error', failure }
  }
  const windowMs = inMs + scaled(session, MINUTE_MS) + slot * RESET_STAGGER_MS
  return {
    rule: 'rate-limit',
    outcome: 'hold',
    hold: holdFor(session, 'rate_limit', windowMs, 'the rate limit to reset'),
  }
}

function failureVerdict(session: Session, failure: Failure, slot: number): Verdict {
  if (failure.kind === 'rate_limit') return rateLimitVerdict(session, failure, slot)
  if (failure.kind !== 'connection' || session.control !== 'bide') return { rule: 'failure', outcome: 'error', failure }
  if (session.failures >= MAX_FAILURES) {
    const message = `The engine failed ${MAX_FAILURES} times in a row; send a message to try again. ${failure.message}`
    return { rule: 'failure', outcome: 'error', failure: { ...failure, message } }
  }
  if (!session.turn) return { rule: 'reconnect', outcome: 'stay' }
  if (session.waitCall) return { rule: 'own-wake', outcome: 'hold', hold: holdOfKind(session, 'scheduled') }
  return { rule: 'reconnect', outcome: 'retry' }
}

function userMessageWins(session: Session, turn: Turn): boolean {
  const judged = judge({ turn, text: '', replySeq: null, cardAsked: false, opinion: null })
  return climbLadder({ ...factsOf(session, judged), failed: true }).outcome === 'deliver'
}

function decide(session: Session, failure: Failure, slot: number, undelivered: boolean): void {
  const { probe, turn } = session
  writeNotice(session, 'failure', failure.message)
  closeRequests(session, session.requests)
  if (session.countdown?.dueAt === null) session.countdown = null
  if (failure.kind === 'connection') session.failures += 1
  session.probe = null
  // A message that this very engine failed to take is no reason to try it again without a count.
  if (probe) session.verdict = finishOriginal(session, probe, 'probe-failed')
  else if (turn && !undelivered && userMessageWins(session, turn))
    session.verdict = { rule: 'unread-message', outcome: 'deliver' }
  else if (turn?.cancelAt) session.verdict = { rule: 'interrupted', outcome: 'rest' }
  else session.verdict = failureVerdict(session, failure, slot)

  const { outcome } = session.verdict
  if (outcome === 'retry') return
  closeTurn(session)
  if (outcome === 'stay') return
  session.hold = null
  if (!undelivered) return
  session.mailbox = session.mailbox.filter((letter) => isWritten(letter) || letter.id !== turn?.opener)
  if (failure.kind !== 'connection' || outcome === 'error') for (const letter of session.mailbox) letter.stuck = !probe
}

export function noteFailure(session: Session, { failure }: Reported<'failed'>, slot = 0): void {
  takeBackUnread(session)
  decide(session, failure, slot, false)
}

/** Puts back in the mailbox what the dead process never confirmed. Returns whether there was any. */
export function loseProcess(session: Session): boolean {
  forgetProcess(session)
  for (const job of session.jobs.filter(({ found }) => !found)) noteJobEnd(session, job.id, 'is gone: its engine ended')
  const unread = session.mailbox.filter(({ state }) => state === 'handed')
  for (const letter of unread) letter.state = 'pending'
  session.mailbox = session.mailbox.filter((letter) => !isSecret(letter))
  return unread.length > 0
}

export function noteExit(session: Session, { message, failure }: Reported<'process.exited'>, slot = 0): void {
  const undelivered = loseProcess(session)
  if (session.control === 'attached') {
    closeTurn(session)
    Object.assign(session, {
      hold: null,
      requests: [],
      jobs: [],
      verdict: { rule: 'terminal-closed', outcome: 'rest' },
    })
    return
  }
  decide(session, failure ?? { kind: 'connection', message }, slot, undelivered)
  if (session.verdict?.outcome !== 'stay' || !session.hold) return
  session.process.state = 'starting'
  session.out.effects.push({ type: 'engine.start' })
}

/** The same turn goes on: with the message that never arrived, or else by being told to. */
export function retryTurn(session: Session): void {
  const { turn, mailbox } = session
  if (!turn) return
  for (const tool of session.openTools) tool.aside = true
  recordDecision(session, {
    outcome: 'continue',
    rule: 'reconnect',
    summary: 'The connection was lost, so Bide resumes the turn.',
  })
  const text = fromBide('Your turn was cut off by a lost connection. Continue where you left off.')
  const letter = mailbox.find(({ id }) => id === turn.opener) ?? post(session, { from: 'continue', text })
  hand(session, letter)
  Object.assign(turn, { opener: letter.id, said: null })
  restartStall(session)
}
