import type { Row, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { Time } from '../parts/time.js'
import { roughSpan } from '../parts/words.js'
import { daemonTime, tick } from '../state/daemon.js'
import { spansOf } from './spans-of.js'

/** More than this would each be thinner than a pointer. */
const MAX_SPANS = 100
/** Less would be listed as "0s". */
const MIN_LISTED_MS = 500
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
            title={`${status}, ${roughSpan(ms)}`}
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
              {status} <span class="faint">{roughSpan(ms)}</span>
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
