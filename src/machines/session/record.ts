import { cutEnd } from '../../detect/cut-text.js'
import type { Decision, RowBody } from '../../detect/transcript-row.js'
import { MAX_TOOL_OUTPUT_CHARS } from './limits.js'
import type { Judged, Session } from './session.js'

const AUDITED = new Set<Decision['outcome']>(['hold', 'probe', 'surface'])
const REPLY_START_CHARS = 500

/** Adds a row to the transcript, or writes the row `seq` again. Returns its `seq`. */
export function writeRow(session: Session, body: RowBody, seq: number = (session.rows += 1)): number {
  session.out.rows.push({ seq, at: session.now, turn: session.turns, ...body })
  return seq
}

export function writeNotice(session: Session, topic: string, text: string): void {
  writeRow(session, { kind: 'notice', topic, text: cutEnd(text, MAX_TOOL_OUTPUT_CHARS) })
}

/** Records a decision with its rule: in the transcript, in the audit, and as the answer to "why?". */
export function recordDecision(session: Session, decided: Decision, judged?: Judged): void {
  const decision = { ...decided, ...(judged && readingOf(judged)) }
  session.decision = { ...decision, at: session.now }
  writeRow(session, { kind: 'decision', ...decision })
  if (!AUDITED.has(decision.outcome)) return
  session.out.audit.push({ ...decision, replyStart: cutEnd(judged?.ended.text ?? '', REPLY_START_CHARS) })
}

function readingOf({ reading, ended }: Judged): Partial<Decision> {
  const { kind, patternId, category, matched } = reading
  return {
    reading: kind,
    ...(patternId && { patternId }),
    ...(category && { category }),
    ...(matched && { matched }),
    ...(ended.replySeq !== null && { replySeq: ended.replySeq }),
  }
}
