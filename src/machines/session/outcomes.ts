import { cutEnd, cutStart } from '../../detect/cut-text.js'
import { clearSetback, keepStandingQuestion, raiseCard, surface } from './inbox.js'
import { settleJobEnd } from './jobs.js'
import { MAX_LINE_CHARS, MAX_MAILBOX_CHARS, PROBE_BACKSTOP_MS, PROBE_PAUSE_MS } from './limits.js'
import { deliverNext, dropPendingWakes, prompt } from './mailbox.js'
import { parkAfterFailedLogin } from './park.js'
import { CARD_PROMPT, PROBE_PROMPT } from './prompts.js'
import { recordDecision, writeNotice } from './record.js'
import { type Judged, nextId, scaled, type Session, type Verdict } from './session.js'
import { currentWait, endWait, startHold } from './wait.js'

// What each outcome of the `deciding` state does.

type On<Outcome extends Verdict['outcome']> = Verdict & { outcome: Outcome }

const REPORT_CHARS = MAX_MAILBOX_CHARS / 4

function shownText(judged: Judged | undefined): string {
  return judged?.reply.prose || judged?.reply.card?.summary || 'The turn ended with no reply.'
}

function record(
  session: Session,
  { rule, judged }: Verdict,
  outcome: 'continue' | 'rest' | 'archive' | 'probe',
  summary: string,
): void {
  recordDecision(session, { outcome, rule, summary }, judged)
}

function surfaceReply(
  session: Session,
  { rule, judged }: Verdict,
  reason: 'question' | 'finished',
  summary: string,
): void {
  endWait(session)
  const replySeq = judged?.ended.replySeq ?? null
  surface(session, { reason, text: shownText(judged), rule, summary, replySeq, ...(judged && { judged }) })
}

export function deliverUnread(session: Session, verdict: Verdict): void {
  record(session, verdict, 'continue', 'You wrote meanwhile, so the run goes on.')
  deliverNext(session)
}

export function raiseQuestion(session: Session, verdict: Verdict): void {
  surfaceReply(session, verdict, 'question', 'The reply asks you for something.')
}

export function returnToQuestion(session: Session, { judged }: Verdict): void {
  endWait(session)
  keepStandingQuestion(session, judged)
}

export function raiseFinished(session: Session, verdict: Verdict): void {
  surfaceReply(session, verdict, 'finished', 'The agent has finished its turn and waits on nothing.')
}

export function reportToLead(session: Session, verdict: Verdict): void {
  const { judged } = verdict
  endWait(session)
  record(session, verdict, 'rest', 'The reply went to its lead.')
  const text = cutStart(shownText(judged), REPORT_CHARS)
  const replySeq = judged?.ended.replySeq ?? null
  session.out.effects.push({ type: 'report', id: nextId(session), to: session.reportsTo ?? '', text, replySeq })
}

export function raiseBouncedReport(
  session: Session,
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

export function sendGatePrompt(session: Session, verdict: On<'gate'>): void {
  record(session, verdict, 'continue', "The host's gate advanced this report.")
  prompt(session, 'gate', verdict.prompt)
}

export function startProbe(session: Session, verdict: Verdict): void {
  if (!verdict.judged) return
  currentWait(session).probed = true
  const dueAt = session.now + scaled(session, PROBE_PAUSE_MS)
  session.probe = { purpose: 'wait', original: verdict.judged.ended, sent: false, dueAt }
  record(session, verdict, 'probe', 'The reply might be a wait, so Bide asks the agent before it calls you.')
}

export function sendProbe(session: Session): void {
  if (session.probe) session.probe.sent = true
  prompt(session, 'probe', PROBE_PROMPT)
}

export function askForCard(session: Session, verdict: Verdict): void {
  if (!verdict.judged) return
  session.probe = {
    purpose: 'card',
    original: verdict.judged.ended,
    sent: true,
    dueAt: session.now + PROBE_BACKSTOP_MS,
  }
  record(session, verdict, 'probe', 'The reply has no glance card, so Bide asks for one.')
  prompt(session, 'card_request', CARD_PROMPT)
}

export function hold(session: Session, verdict: On<'hold'>): void {
  // A rate limit can fail a turn whose start Bide never saw.
  clearSetback(session)
  startHold(session, verdict.hold, verdict.rule, verdict.judged)
  settleJobEnd(session)
}

export function archive(session: Session, verdict: Verdict): void {
  endWait(session)
  if (!session.item) dropPendingWakes(session)
  record(session, verdict, 'archive', 'The agent said that the session has no further use.')
}

export function restWithUpdate(session: Session, verdict: On<'update'>): void {
  record(session, verdict, 'rest', 'The agent only has something for you to know.')
  raiseCard(session, { id: 'session_update', kind: 'session_update', text: cutEnd(verdict.line, MAX_LINE_CHARS) })
}

export function rest(session: Session, verdict: Verdict): void {
  endWait(session)
  session.countdown = session.countdown?.phase === 'running' ? session.countdown : null
  record(
    session,
    verdict,
    'rest',
    verdict.rule === 'interrupted' ? 'You interrupted the turn.' : 'Its terminal was closed.',
  )
}

export function raiseError(session: Session, { rule, failure }: On<'error'>): void {
  endWait(session)
  session.failures = 0
  session.jobEndedAt = null
  if (failure.kind === 'auth') parkAfterFailedLogin(session)
  surface(session, {
    reason: 'error',
    detail: failure.kind,
    text: failure.message,
    rule,
    summary: cutEnd(failure.message, MAX_LINE_CHARS),
  })
}

/** The chart itself threw on an event, which was set aside. */
export function breakDown(session: Session, message: string): void {
  writeNotice(session, 'failure', message)
  Object.assign(session, { turn: null, hold: null, probe: null, stopping: null, parkAt: null, inboxCheckInAt: null })
  raiseError(session, { rule: 'session-threw', outcome: 'error', failure: { kind: 'other', message } })
}
