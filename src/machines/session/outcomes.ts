import { cutEnd, cutStart } from '../../detect/cut-text.js'
import { type Draft, nextId, present, recordDecision, writeNotice } from './draft.js'
import type { Judged, Verdict } from './events.js'
import { clearSetback, keepStandingQuestion, raiseUpdate, surface } from './inbox.js'
import { settleJobEnd } from './jobs.js'
import { afterKeptBack, keepBack } from './kept-back.js'
import { MAX_LINE_CHARS, MAX_MAILBOX_CHARS } from './limits.js'
import { deliverNext, dropPendingWakes, prompt } from './mailbox.js'
import { CARD_PROMPT } from './prompts.js'
import { PLAN_TAGS } from './replies.js'
import { handBack, recordHold } from './wait.js'

// What each outcome of the `deciding` state does.

type On<Type extends Verdict['type']> = Verdict & { type: Type }

const REPORT_CHARS = MAX_MAILBOX_CHARS / 4

function shownText(judged: Judged | undefined): string {
  return judged?.reply.prose || judged?.reply.card?.summary || 'The turn ended with no reply.'
}

function record(
  session: Draft,
  { rule, judged }: Verdict,
  outcome: 'continue' | 'rest' | 'archive' | 'probe',
  summary: string,
): void {
  recordDecision(session, { outcome, rule, summary }, judged)
}

function surfaceReply(
  session: Draft,
  { rule, judged }: Verdict,
  reason: 'question' | 'finished',
  summary: string,
): void {
  const replySeq = judged?.ended.replySeq ?? null
  const isPlan = judged?.reading.patternId === 'proposed-plan'
  const detail = reason === 'question' && (isPlan || judged?.reading.offer) ? { detail: isPlan ? 'plan' : 'offer' } : {}
  const text = isPlan ? shownText(judged).replace(PLAN_TAGS, '').trim() : shownText(judged)
  surface(session, { reason, ...detail, text, rule, summary, replySeq, ...(judged && { judged }) })
}

export function deliverUnread(session: Draft, verdict: Verdict): void {
  record(session, verdict, 'continue', 'You wrote meanwhile, so the run goes on.')
  deliverNext(session)
}

export function raiseQuestion(session: Draft, verdict: Verdict): void {
  const summary = verdict.judged?.reading.offer
    ? 'The work is done, and the agent offers to do more.'
    : 'The reply asks you for something.'
  surfaceReply(session, verdict, 'question', summary)
}

export function returnToQuestion(session: Draft, { judged }: Verdict): void {
  keepStandingQuestion(session, judged)
}

export function raiseFinished(session: Draft, verdict: Verdict): void {
  surfaceReply(session, verdict, 'finished', 'The agent has finished its turn and waits on nothing.')
}

export function reportToLead(session: Draft, verdict: Verdict): void {
  const { judged } = verdict
  record(session, verdict, 'rest', 'The reply went to its lead.')
  const text = cutStart(afterKeptBack(session, shownText(judged)), REPORT_CHARS)
  const replySeq = judged?.ended.replySeq ?? null
  session.out.effects.push({ type: 'report', id: nextId(session), to: session.reportsTo ?? '', text, replySeq })
}

export function raiseBouncedReport(
  session: Draft,
  { text, replySeq }: { text: string; replySeq: number | null },
): void {
  surface(session, {
    reason: 'finished',
    text,
    replySeq,
    rule: 'lead-gone',
    summary: 'Its lead cannot take the reply, so it comes to you.',
  })
}

export function sendGatePrompt(session: Draft, verdict: On<'verdict.gate'>): void {
  record(session, verdict, 'continue', "The host's gate advanced this report.")
  prompt(session, 'gate', verdict.prompt)
}

export function startProbe(session: Draft, verdict: Verdict): void {
  present(session.wait).probed = true
  record(session, verdict, 'probe', 'The reply might be a wait, so Bide asks the agent before it calls you.')
}

export function askForCard(session: Draft, verdict: Verdict): void {
  record(session, verdict, 'probe', 'The reply has no glance card, so Bide asks for one.')
  prompt(session, 'card_request', CARD_PROMPT)
}

export function hold(session: Draft, verdict: On<'verdict.hold'>): void {
  // A rate limit can fail a turn whose start Bide never saw.
  clearSetback(session)
  if (verdict.judged) session.spared += 1
  present(session.wait).on = verdict.hold.on
  recordHold(session, verdict.hold, verdict.rule, verdict.judged)
  keepBack(session, verdict.hold, verdict.judged)
  settleJobEnd(session, verdict.hold)
}

export function handBackInstead(session: Draft, { hold, judged }: On<'verdict.hold'>): void {
  keepBack(session, hold, judged)
  present(session.wait).on = hold.on
  settleJobEnd(session, hold)
  handBack(session)
}

export function archive(session: Draft, verdict: Verdict): void {
  if (!session.item) dropPendingWakes(session)
  record(session, verdict, 'archive', 'The agent said that the session has no further use.')
  const text = afterKeptBack(session, '')
  if (text) raiseUpdate(session, text)
}

export function restWithUpdate(session: Draft, verdict: On<'verdict.update'>): void {
  record(session, verdict, 'rest', 'The agent only has something for you to know.')
  raiseUpdate(session, afterKeptBack(session, cutEnd(verdict.line, MAX_LINE_CHARS)))
}

export function rest(session: Draft, verdict: Verdict): void {
  record(
    session,
    verdict,
    'rest',
    verdict.rule === 'interrupted' ? 'You interrupted the turn.' : 'Its terminal was closed.',
  )
}

export function raiseError(session: Draft, { rule, failure }: On<'verdict.error'>): void {
  session.failures = 0
  session.jobEndedAt = null
  if (failure.kind === 'auth') session.raise({ type: 'login.failed' })
  surface(session, {
    reason: 'error',
    detail: failure.kind,
    text: failure.message,
    rule,
    summary: cutEnd(failure.message, MAX_LINE_CHARS),
  })
}

/** The chart itself threw on an event, which was set aside. */
export function breakDown(session: Draft, message: string): void {
  writeNotice(session, 'failure', message)
  Object.assign(session, { turn: null, inboxCheckInAt: null })
  raiseError(session, { type: 'verdict.error', rule: 'session-threw', failure: { kind: 'other', message } })
}
