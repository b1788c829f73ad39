import type { TaskReport } from 'bide/client'
import type { VNode } from 'preact'
import { formatChanges, formatCost, REPORT_GROUPS } from '../../src/detect/task-words.js'
import { bide } from '../state/daemon-link.js'
import { daemonTime } from '../state/daemon-status.js'
import { hrefOf, route } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { Empty, Fact, WithCode } from '../widgets/elements.js'
import { dollars, exactSpan } from '../widgets/phrases.js'

const SPANS = { 1: 'hour', 12: '12 hours', 24: 'day', 168: 'week' }
/** A report reads every session, so it is not made again at each commit. */
const REFRESH_MS = 5000

export function ReportPage(): VNode {
  const hours = Number(route.value.query.get('hours')) || 12
  const load = (): Promise<TaskReport> =>
    bide().report({ since: Math.max(0, Math.round(daemonTime() - hours * 3_600_000)) })
  const { value, error } = useLoaded(load, [hours], REFRESH_MS)
  const choose = (chosen: string): void =>
    void (location.hash = hrefOf('report', null, new URLSearchParams({ hours: chosen })))
  return (
    <div class="page report">
      <header class="page-head">
        <h1 class="grow">Report</h1>
        <select aria-label="How far back" value={hours} onChange={(event) => choose(event.currentTarget.value)}>
          {Object.entries(SPANS).map(([count, words]) => (
            <option key={count} value={count}>
              The last {words}
            </option>
          ))}
        </select>
      </header>
      {error && <p class="problem">{error}</p>}
      {value?.rows.length === 0 && <Empty title="Nothing happened in that time" />}
      {value && value.rows.length > 0 && <Totals totals={value.totals} />}
      {Object.entries(REPORT_GROUPS).map(([group, title]) => (
        <Group key={group} title={title} rows={value?.rows.filter((row) => row.group === group) ?? []} />
      ))}
    </div>
  )
}

function Totals({ totals }: Pick<TaskReport, 'totals'>): VNode {
  const facts = {
    Sessions: String(totals.sessions),
    Changes: formatChanges(totals),
    Time: exactSpan(totals.tookMs),
    Cost: dollars(totals.costUsd),
    'With no price': totals.unpricedTokens > 0 && formatCost({ costUsd: null, tokens: totals.unpricedTokens }),
    'Interruptions saved': String(totals.interruptionsSaved),
  }
  return (
    <dl class="totals">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <Fact name={name} value={value} />
            </div>
          ),
      )}
    </dl>
  )
}

function Group({ title, rows }: { title: string; rows: TaskReport['rows'] }): VNode | null {
  if (rows.length === 0) return null
  return (
    <section aria-label={title}>
      <h2>
        {title} <span class="faint">{rows.length}</span>
      </h2>
      <ul>
        {rows.map((row) => (
          <li key={row.id}>
            <p class="actions">
              <a class="grow clip" href={hrefOf('session', row.id)}>
                {row.name}
              </a>
              {row.check && (
                <span class={`chip ${row.check === 'passed' ? 'is-running' : 'is-alarm'}`}>check {row.check}</span>
              )}
              {row.changes && (
                <a href={hrefOf('session', row.id, new URLSearchParams({ view: 'changes' }))}>
                  {formatChanges(row.changes)}
                </a>
              )}
              <span class="faint">
                {exactSpan(row.tookMs)}
                {(row.costUsd !== null || row.tokens > 0) && ` · ${formatCost(row)}`}
              </span>
            </p>
            <p class="faint">
              <WithCode text={row.about} />
            </p>
          </li>
        ))}
      </ul>
    </section>
  )
}
