import { readProbeAnswer } from '../../detect/read-probe-answer.js'
import { readReply } from '../../detect/read-reply.js'
import type { EndedTurn, Probe } from './context.js'
import { holdOfKind, judge, judgeReply } from './judge-reply.js'
import { hasUnreadUserMessage } from './mailbox.js'
import type { Judged, Session, Verdict } from './session.js'

/** With no usable answer, the original reply is finished, unless the user has written meanwhile. */
export function finishOriginal(session: Session, { original }: Probe, rule: string): Verdict {
  const judged = judge(original)
  return hasUnreadUserMessage(session)
    ? { rule: 'unread-message', outcome: 'deliver', judged }
    : { rule, outcome: 'finish', judged }
}

/** The answer is put after what counts of the original, so that a final marker in it hides nothing. */
function together(original: EndedTurn, answer: EndedTurn): EndedTurn {
  const { prose, card } = readReply(answer.text)
  const cardLines = card ? `[[BIDE_CARD]]\nSummary: ${card.summary}\nAction: ${card.action}\n[[/BIDE_CARD]]` : ''
  const text = [original.text, prose, cardLines].filter(Boolean).join('\n\n')
  return { ...original, text, cardAsked: true, replySeq: prose === '' ? original.replySeq : null }
}

export function judgeProbeAnswer(session: Session, probe: Probe, answered: EndedTurn): Verdict {
  const { original } = probe
  if (probe.purpose === 'card') return judgeReply(session, together(original, answered))
  if (hasUnreadUserMessage(session)) return finishOriginal(session, probe, 'unread-message')
  const answer = readProbeAnswer(answered.text)
  switch (answer.kind) {
    case 'keep_alive': {
      const judged: Judged = { ...judge(original), reading: answer.reading }
      return { rule: 'probe-keep-alive', outcome: 'hold', hold: holdOfKind(session, 'keep_alive', judged), judged }
    }
    case 'card':
      if (original.turn.byUser || session.item || session.reportsTo) return finishOriginal(session, probe, 'probe-card')
      return { rule: 'probe-card', outcome: 'update', line: answer.line, judged: judge(original) }
    case 'ignore':
      return finishOriginal(session, probe, 'probe-not-waiting')
    case 'question':
      return {
        rule: 'probe-question',
        outcome: 'question',
        judged: { ...judge(together(original, answered)), reading: answer.reading },
      }
    case 'other':
      return { rule: 'probe-answer', outcome: 'finish', judged: judge(together(original, answered)) }
  }
}
