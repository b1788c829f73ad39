import type { Row, SessionView, Status } from 'bide/client'
import type { Decision } from 'bide/detect'

/** A stretch of one status, which lasts until the next begins. `seq` is its first row. */
export interface Span {
  status: Status
  from: number
  seq: number
}

/** After `continue`, the message that follows says whether the turn is a check-in. */
const AFTER: Record<Decision['outcome'], Status | undefined> = {
  hold: 'held',
  probe: 'probing',
  surface: 'surfaced',
  rest: 'resting',
  archive: 'archived',
  continue: undefined,
}

/** The statuses that a transcript records. Some actions write no row, so the last span is the session's own word. */
export function spansOf(rows: readonly Row[], session: Pick<SessionView, 'status' | 'updatedAt'>): Span[] {
  const spans: Span[] = []
  const enter = (status: Status | undefined, from: number, seq: number): void => {
    if (status && status !== spans.at(-1)?.status) spans.push({ status, from, seq })
  }
  for (const row of rows) enter(statusAfter(row, spans.at(-1)?.status), row.at, row.seq)
  const last = rows.at(-1)
  if (last) enter(session.status, Math.max(last.at, session.updatedAt), last.seq)
  return spans
}

function statusAfter(row: Row, before: Status | undefined): Status | undefined {
  switch (row.kind) {
    case 'decision':
      return AFTER[row.outcome]
    case 'request':
      return 'surfaced'
    case 'answer':
      return 'running'
    case 'message':
      return row.hidden ? 'probing' : row.nudge === undefined ? 'running' : 'nudged'
    case 'text':
    case 'tool':
    case 'reply':
      return before === 'nudged' || before === 'probing' ? before : 'running'
    default:
      return undefined
  }
}
