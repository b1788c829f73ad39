import type { Row, SessionView, Status } from 'bide/client'
import type { Decision } from 'bide/detect'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { daemonTime, tick } from '../state/daemon-status.js'
import { roughSpan } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'

/** A stretch of one status, which lasts until the next begins. `seq` is its first row. */
interface Span {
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
function spansOf(rows: readonly Row[], session: Pick<SessionView, 'status' | 'updatedAt'>): Span[] {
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

/** More than this would each be thinner than a pointer. */
const MAX_SPANS = 100
/** Less would be listed as "0s". */
const MIN_LISTED_MS = 500
const WORDS: Partial<Record<string, string>> = {
  running: 'working',
  held: 'waiting',
  probing: 'asked whether it waits',
  nudged: 'checking in',
  surfaced: 'in your inbox',
  resting: 'idle',
}
const ENDED = new Set(['resting', 'stopped', 'archived'])

/** Where the time went. A click on a stretch goes to its rows. */
export function Timeline(props: { session: SessionView; rows: readonly Row[]; onPick: (seq: number) => void }): VNode {
  const { session, rows } = props
  void tick.value
  const spans = useMemo(() => spansOf(rows, session).slice(-MAX_SPANS), [rows, session.status])
  const timed = spans.map((span, at) => {
    const until = spans[at + 1]?.from ?? (ENDED.has(span.status) ? span.from : daemonTime())
    return { ...span, ms: Math.max(0, until - span.from) }
  })
  const totals = new Map<string, number>()
  for (const { status, ms } of timed) totals.set(status, (totals.get(status) ?? 0) + ms)
  return (
    <div class="timeline" role="group" aria-label="Timeline">
      <div class="strip" aria-hidden="true">
        {timed.map(({ status, ms, seq }, at) => (
          <span
            key={at}
            class={`is-${status}`}
            title={`${WORDS[status] ?? status}, ${roughSpan(ms)}`}
            style={{ flexGrow: String(ms) }}
            onClick={() => props.onPick(seq)}
          />
        ))}
      </div>
      <div class="legend">
        {[...totals]
          .filter(([, ms]) => ms >= MIN_LISTED_MS)
          .map(([status, ms]) => (
            <span key={status} class={`status is-${status}`}>
              {WORDS[status] ?? status} <span class="faint">{roughSpan(ms)}</span>
            </span>
          ))}
        <span class="grow" />
        {spans[0] && (
          <span class="faint">
            since <Time at={spans[0].from} as="clock" />
          </span>
        )}
      </div>
    </div>
  )
}
