import { readProbeAnswer } from '../../detect/read-probe-answer.js'
import { readReply } from '../../detect/read-reply.js'
import { finishOrCheck, saysDone } from './check.js'
import type { EndedTurn, Probe, SessionContext, Turn } from './context.js'
import { type Draft, present, writeRow } from './draft.js'
import { isHidden } from './engine-output.js'
import type { Judged, Sent, TurnEndAdvice, Verdict } from './events.js'
import { raiseUpdate } from './inbox.js'
import { liveJobs } from './jobs.js'
import { holdOfKind, judge, judgeReply } from './judge-reply.js'
import { hasUnreadUserMessage, takeBackUnread } from './mailbox.js'
import { isCancelling } from './modes.js'
import { wholeReply } from './replies.js'
import { closeTurn, openEngineTurn } from './turn.js'
import { overSessionCap, overSpendCap } from './unattended.js'

/** With no usable answer, the original reply is finished, unless the user has written meanwhile. */
export function finishOriginal(session: Draft, { original }: Probe, rule: string): Verdict {
  const judged = judge(original)
  return hasUnreadUserMessage(session)
    ? { type: 'verdict.deliver', rule: 'unread-message', judged }
    : { type: 'verdict.finish', rule, judged }
}

/** The answer is put after what counts of the original, so that a final marker in it hides nothing. */
function together(original: EndedTurn, answer: EndedTurn): EndedTurn {
  const { prose, card } = readReply(answer.text)
  const cardLines = card ? `[[BIDE_CARD]]\nSummary: ${card.summary}\nAction: ${card.action}\n[[/BIDE_CARD]]` : ''
  const text = [original.text, prose, cardLines].filter(Boolean).join('\n\n')
  return { ...original, text, cardAsked: true, replySeq: prose === '' ? original.replySeq : null }
}

function judgeProbeAnswer(session: Draft, probe: Probe, answered: EndedTurn): Verdict {
  const { original } = probe
  if (probe.purpose === 'card') return judgeReply(session, together(original, answered))
  if (hasUnreadUserMessage(session)) return finishOriginal(session, probe, 'unread-message')
  const answer = readProbeAnswer(answered.text)
  switch (answer.kind) {
    case 'keep_alive': {
      const judged: Judged = { ...judge(original), reading: answer.reading }
      return { type: 'verdict.hold', rule: 'probe-keep-alive', hold: holdOfKind(session, 'keep_alive', judged), judged }
    }
    case 'card':
      if (original.turn.byUser || session.item || session.reportsTo) return finishOriginal(session, probe, 'probe-card')
      return { type: 'verdict.update', rule: 'probe-card', line: answer.line, judged: judge(original) }
    case 'ignore':
      return finishOriginal(session, probe, 'probe-not-waiting')
    case 'question':
      return {
        type: 'verdict.question',
        rule: 'probe-question',
        judged: { ...judge(together(original, answered)), reading: answer.reading },
      }
    case 'other':
      return { type: 'verdict.finish', rule: 'probe-answer', judged: judge(together(original, answered)) }
  }
}

type TurnEnd = Omit<Sent<'turn.ended'>, 'type'>

export function replyText(turn: Turn | null, text: string | undefined): string {
  const last = text?.trim() ? text : (turn?.said?.text ?? '')
  return turn ? wholeReply(turn, last) : last
}

/** With no turn open, an end counts only if it brings a reply that Bide has not judged. */
export function endsATurn({ turn, late }: SessionContext, { text }: TurnEnd): boolean {
  return turn !== null || (text !== undefined && text.trim() !== '' && text.trim() !== late?.text?.trim())
}

function writeReply(session: Draft, turn: Turn, text: string): number | null {
  if (text === '') return null
  const hidden = isHidden(turn, text)
  const seq = writeRow(
    session,
    { kind: 'reply', text, hidden },
    turn.said?.text.trim() === text.trim() ? turn.said.seq : undefined,
  )
  if (!hidden) session.lastReplySeq = seq
  return seq
}

function verdictOf(session: Draft, ended: EndedTurn, { interrupted, advice }: TurnEnd): Verdict {
  const { turn, text } = ended
  // A turn that ends before the question was sent is the engine's own.
  const probe = session.is('pausing') ? null : session.probe
  if (probe) return judgeProbeAnswer(session, probe, ended)
  const verdict = judgeReply(session, ended, advice?.gatePrompt)
  if (verdict.type === 'verdict.deliver' || verdict.type === 'verdict.question') return verdict
  if (isCancelling(session) || (interrupted && session.is('attached')))
    return { type: 'verdict.rest', rule: 'interrupted' }
  if (turn.openedBy !== 'probe' || (text !== '' && !isHidden(turn, text))) return verdict
  if (turn.interruptedHold) return { type: 'verdict.hold', rule: 'hold-resumed', hold: turn.interruptedHold }
  // Its turn took a time-out from the inbox, so to stay would leave the wait with nobody to end it.
  if (session.wait && !session.item) return verdict
  return { type: 'verdict.stay', rule: 'late-probe-answer' }
}

const NEEDS_AUTOMATIC_TURN = /^verdict\.(retry|gate|askCard|probe|hold)$/

/** Every verdict is raised here, where the spend caps, a lead and a check have their say. */
export function decide(session: Draft, verdict: Verdict): void {
  const addsNothing = verdict.type === 'verdict.hold' && verdict.hold.kind === 'quiet'
  if (addsNothing && session.keptBack.length > 0 && liveJobs(session).length === 0) return judgeKeptBack(session)
  const isOverspent = NEEDS_AUTOMATIC_TURN.test(verdict.type)
    ? overSpendCap(session)
    : verdict.rule === 'interrupted' && overSessionCap(session)
  if (isOverspent) session.raise({ ...verdict, type: 'verdict.overspent' })
  else if (!saysDone(verdict)) session.raise(verdict)
  else if (verdict.type === 'verdict.finish' && session.reportsTo)
    finishOrCheck(session, { ...verdict, type: 'verdict.report' })
  else finishOrCheck(session, verdict)
}

/** What kept the last reply back is no more, so it goes up the ladder again. */
export function judgeKeptBack(session: Draft): void {
  decide(session, judgeReply(session, present(session.keptBack.pop())))
}

/** Closes the turn, writes its reply, and raises its verdict. */
export function endTurn(session: Draft, end: TurnEnd): void {
  if (!session.turn) openEngineTurn(session, { fresh: false })
  if (end.interrupted) takeBackUnread(session)
  const turn = closeTurn(session)
  if (!turn) return
  const text = replyText(turn, end.text)
  const replySeq = writeReply(session, turn, text)
  session.failures = 0
  const gateFailure = end.advice?.gateFailure
  if (gateFailure) raiseUpdate(session, gateFailure)
  const { asked, awaits, ...rest } = turn
  const ended = {
    turn: { ...rest, said: null },
    text,
    replySeq,
    cardAsked: false,
    opinion: end.advice?.opinion ?? null,
  }
  decide(session, verdictOf(session, ended, end))
}

/** The engine marked a message as final, and then never ended the turn. */
export function endDroppedTurn(session: Draft, advice: TurnEndAdvice | undefined): void {
  const text = session.turn?.said?.text ?? null
  endTurn(session, advice ? { advice } : {})
  session.late = { probe: false, text }
}

export function abandonProbe(session: Draft): void {
  const { turn } = session
  // What it did write may be a real answer, which is never lost.
  if (turn?.said) return endDroppedTurn(session, undefined)
  closeTurn(session)
  session.late = { probe: true, text: null }
  decide(session, finishOriginal(session, present(session.probe), 'probe-unanswered'))
}
