import { climbLadder } from '../../detect/ladder.js'
import { readReply } from '../../detect/read-reply.js'
import type { Failure } from '../engine-event.js'
import type { SessionContext, Turn } from './context.js'
import { type Draft, recordDecision, scaled, writeNotice } from './draft.js'
import { decide, finishOriginal } from './end-turn.js'
import { forgetProcess } from './engine-output.js'
import type { ChartEvent, Sent, TurnEndAdvice, Verdict } from './events.js'
import { noteJobEnd } from './jobs.js'
import { factsOf, holdOfKind, judge } from './judge-reply.js'
import { FARTHEST_RESET_MS, MAX_FAILURES, MINUTE_MS, RESET_STAGGER_MS } from './limits.js'
import { hand, isWritten, post, putBackHanded, takeBackUnread } from './mailbox.js'
import { isCancelling } from './modes.js'
import { fromBide } from './prompts.js'
import { closeRequests, removeRequests } from './requests.js'
import { closeTurn, restartStall } from './turn.js'
import { holdFor } from './wait.js'

function rateLimitVerdict(session: Draft, failure: Failure, slot: number): Verdict {
  const inMs = Math.max(0, (failure.resetAt ?? Infinity) - session.now)
  if (!session.settings.resumeAfterRateLimit || inMs > FARTHEST_RESET_MS || !session.is('supervised')) {
    return { type: 'verdict.error', rule: 'failure', failure }
  }
  const windowMs = inMs + scaled(session, MINUTE_MS) + slot * RESET_STAGGER_MS
  return {
    type: 'verdict.hold',
    rule: 'rate-limit',
    hold: holdFor(session, 'rate_limit', windowMs, 'the rate limit to reset'),
  }
}

function failureVerdict(session: Draft, failure: Failure, slot: number): Verdict {
  if (failure.kind === 'rate_limit') return rateLimitVerdict(session, failure, slot)
  if (failure.kind !== 'connection' || !session.is('supervised'))
    return { type: 'verdict.error', rule: 'failure', failure }
  if (session.failures >= MAX_FAILURES) {
    const message = `The engine failed ${MAX_FAILURES} times in a row; send a message to try again. ${failure.message}`
    return { type: 'verdict.error', rule: 'failure', failure: { ...failure, message } }
  }
  if (session.waitCall) return { type: 'verdict.hold', rule: 'own-wake', hold: holdOfKind(session, 'scheduled') }
  return { type: 'verdict.retry', rule: 'reconnect' }
}

function userMessageWins(session: Draft, turn: Turn): boolean {
  const judged = judge({ turn, text: '', replySeq: null, cardAsked: false, opinion: null })
  return climbLadder({ ...factsOf(session, judged), failed: true }).outcome === 'deliver'
}

/** A lost connection is tried again, until it is the third in a row. */
export function isPassingFailure({ failures }: SessionContext, event: ChartEvent): boolean {
  const kind = 'failure' in event && event.failure ? event.failure.kind : 'connection'
  return kind === 'connection' && failures + 1 < MAX_FAILURES
}

function recordFailure(session: Draft, failure: Failure): void {
  writeNotice(session, 'failure', failure.message)
  closeRequests(session, session.requests)
  if (failure.kind === 'connection') session.failures += 1
}

function verdictOf(session: Draft, failure: Failure, slot: number, undelivered: boolean): Verdict {
  const { probe, turn } = session
  if (probe) return finishOriginal(session, probe, 'probe-failed')
  // A message that this very engine failed to take is no reason to try it again without a count.
  if (turn && !undelivered && userMessageWins(session, turn)) return { type: 'verdict.deliver', rule: 'unread-message' }
  if (isCancelling(session)) return { type: 'verdict.rest', rule: 'interrupted' }
  return mindingQuestions(session, failure, failureVerdict(session, failure, slot))
}

/** An agent that asked must not be sent on without its answer, and its question must not be lost in the failure. */
function mindingQuestions({ item, turn }: Draft, failure: Failure, verdict: Verdict): Verdict {
  const requestStands = item?.reason === 'question' && item.replySeq === null
  if (requestStands && verdict.type !== 'verdict.error') return { type: 'verdict.standing', rule: 'question-stands' }
  if (!turn?.asked || verdict.type === 'verdict.retry') return verdict
  const cause = verdict.type === 'verdict.error' ? verdict.failure : failure
  const message = `${cause.message}\n\nBefore that, the agent asked: ${readReply(turn.asked.text).prose}`
  return { type: 'verdict.error', rule: 'failure', failure: { ...cause, message } }
}

function judgeFailure(session: Draft, failure: Failure, advice: TurnEndAdvice | undefined, undelivered: boolean): void {
  const { resetSlot: slot = 0, otherEngines } = advice ?? {}
  if (otherEngines) session.otherEngines = otherEngines
  const { probe, turn } = session
  recordFailure(session, failure)
  const verdict = verdictOf(session, failure, slot, undelivered)
  decide(session, verdict)
  if (verdict.type === 'verdict.retry') return
  closeTurn(session)
  if (!undelivered) return
  session.mailbox = session.mailbox.filter((letter) => isWritten(letter) || letter.id !== turn?.opener)
  if (failure.kind !== 'connection' || verdict.type === 'verdict.error')
    for (const letter of session.mailbox) letter.stuck = !probe
}

export function noteFailure(session: Draft, { failure, advice }: Sent<'failed'>): void {
  takeBackUnread(session)
  judgeFailure(session, failure, advice, false)
}

/** Puts back in the mailbox what the dead process never confirmed. Returns whether there was any. */
export function loseProcess(session: Draft): boolean {
  forgetProcess(session)
  for (const job of session.jobs.filter(({ found }) => !found)) noteJobEnd(session, job.id, 'is gone: its engine ended')
  return putBackHanded(session)
}

export function noteExit(session: Draft, { message, failure, advice }: Sent<'process.exited'>): void {
  const undelivered = loseProcess(session)
  if (!session.is('attached'))
    return judgeFailure(session, failure ?? { kind: 'connection', message }, advice, undelivered)
  closeTurn(session)
  removeRequests(session, session.requests)
  session.jobs = []
  decide(session, { type: 'verdict.rest', rule: 'terminal-closed' })
}

/** The connection was lost between turns. A held session gets its engine back at once, to hear of its jobs. */
export function reconnect(session: Draft, event: ChartEvent): void {
  if (event.type === 'failed') {
    takeBackUnread(session)
    recordFailure(session, event.failure)
  } else if (event.type === 'process.exited') {
    loseProcess(session)
    recordFailure(session, event.failure ?? { kind: 'connection', message: event.message })
    if (!session.is('held')) return
    session.raise({ type: 'engine.needed' })
    session.out.effects.push({ type: 'engine.start' })
  }
}

/** The same turn goes on: with the message that never arrived, or else by being told to. */
export function retryTurn(session: Draft): void {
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
