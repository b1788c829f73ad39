import type { EndedTurn, Turn } from './context.js'
import { isHidden, type Reported } from './engine-output.js'
import type { TurnEndAdvice } from './events.js'
import { finishOriginal, judgeProbeAnswer } from './judge-probe.js'
import { judgeReply } from './judge-reply.js'
import { takeBackUnread } from './mailbox.js'
import { writeRow } from './record.js'
import type { Session, Verdict } from './session.js'
import { closeTurn, openEngineTurn } from './turn.js'

type TurnEnd = Omit<Reported<'turn.ended'>, 'type'> & { advice?: TurnEndAdvice }

export function replyText(turn: Turn | null, text: string | undefined): string {
  return text?.trim() ? text : (turn?.said?.text ?? '')
}

/** With no turn open, an end counts only if it brings a reply that Bide has not judged. */
export function endsATurn({ turn, late }: Session, { text }: TurnEnd): boolean {
  return turn !== null || (text !== undefined && text.trim() !== '' && text.trim() !== late?.text?.trim())
}

function writeReply(session: Session, turn: Turn, text: string): number | null {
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

function verdictOf(session: Session, ended: EndedTurn, { interrupted, advice }: TurnEnd): Verdict {
  const { turn, text } = ended
  const { probe } = session
  session.probe = null
  if (probe) return judgeProbeAnswer(session, probe, ended)
  const verdict = judgeReply(session, ended, advice?.gatePrompt)
  if (verdict.outcome === 'deliver' || verdict.outcome === 'question') return verdict
  if (turn.cancelAt !== null || (interrupted && session.control === 'attached'))
    return { rule: 'interrupted', outcome: 'rest' }
  if (turn.openedBy !== 'probe' || (text !== '' && !isHidden(turn, text))) return verdict
  if (turn.interruptedHold) return { rule: 'hold-resumed', outcome: 'hold', hold: turn.interruptedHold }
  // Its turn took a time-out from the inbox, so to stay would leave the wait with nobody to end it.
  if (session.wait && !session.item) return verdict
  return { rule: 'late-probe-answer', outcome: 'stay' }
}

/** Closes the turn, writes its reply, and leaves a verdict for the `deciding` state. */
export function endTurn(session: Session, end: TurnEnd): void {
  if (!session.turn) openEngineTurn(session, { fresh: false })
  if (end.interrupted) takeBackUnread(session)
  const turn = closeTurn(session)
  if (!turn) return
  const text = replyText(turn, end.text)
  const replySeq = writeReply(session, turn, text)
  session.failures = 0
  const { countdown, now } = session
  if (countdown?.phase === 'approved') countdown.dueAt = now + countdown.delayMs
  const ended = {
    turn: { ...turn, said: null },
    text,
    replySeq,
    cardAsked: false,
    opinion: end.advice?.opinion ?? null,
  }
  session.verdict = verdictOf(session, ended, end)
}

/** The engine marked a message as final, and then never ended the turn. */
export function endDroppedTurn(session: Session, advice: TurnEndAdvice | undefined): void {
  const text = session.turn?.said?.text ?? null
  endTurn(session, advice ? { advice } : {})
  session.late = { probe: false, text }
}

export function abandonProbe(session: Session): void {
  const { probe, turn } = session
  if (!probe) return
  // What it did write may be a real answer, which is never lost.
  if (turn?.said) return endDroppedTurn(session, undefined)
  closeTurn(session)
  session.probe = null
  session.late = { probe: true, text: null }
  session.verdict = finishOriginal(session, probe, 'probe-unanswered')
}
