import type { AuditRow, Params } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide, isDevice } from '../state/daemon-link.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf, route } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { Empty, saveFile } from '../widgets/elements.js'
import { AuditEntry } from './audit-entry.js'
import { ReplayDialog } from './replay-dialog.js'

const PAGE = 50
const FILTERS = ['mark', 'outcome', 'rule'] as const

type Filter = Pick<Params<'audit'>, (typeof FILTERS)[number]>

export function AuditPage({ sessionId }: { sessionId: string | null }): VNode {
  const { query: address } = route.value
  const cursors = address.getAll('before')
  const filter = Object.fromEntries(FILTERS.map((name) => [name, address.get(name) || undefined])) as Filter
  const isFiltered = Object.values(filter).some(Boolean)
  const session = sessionId ?? undefined
  const [isReplaying, setReplaying] = useState(false)
  const {
    value: page,
    error,
    reload,
  } = useLoaded(() => bide().audit({ ...filter, session, cursor: cursors.at(-1), limit: PAGE }), [String(address)])
  const save = async (): Promise<void> =>
    saveFile('bide-audit.json', `${JSON.stringify(await bide().exportAudit({ session }), null, 2)}\n`)
  const mark = async (
    id: number,
    verdict: NonNullable<AuditRow['mark']>['verdict'] | null,
    reason?: string,
  ): Promise<void> => {
    await bide().markAudit({ id, verdict, reason })
    reload()
  }
  const addressOf = (shown: Filter, before: string[]): string => {
    const parts = [...Object.entries(shown), ...before.map((cursor) => ['before', cursor])]
    return hrefOf('audit', sessionId, new URLSearchParams(parts.filter(([, value]) => value)))
  }
  const narrow = (name: keyof Filter) => (event: { currentTarget: { value: string } }) =>
    location.replace(addressOf({ ...filter, [name]: event.currentTarget.value.trim() }, []))
  const turnTo = (to: string[]): void => {
    location.hash = addressOf(filter, to)
    document.querySelector('main')?.scrollTo(0, 0)
  }
  const next = page?.next
  return (
    <div class="page">
      <header class="page-head">
        <div class="grow">
          <h1>Audit{sessionId && ` of ${sessions.value.get(sessionId)?.name ?? sessionId}`}</h1>
          <p class="faint">
            Every hold, probe and surface, with the rule that decided. Mark the right and the wrong ones, and export the
            marks. {sessionId && <a href={hrefOf('audit')}>Show all sessions</a>}
          </p>
        </div>
        <Action run={reload}>Refresh</Action>
        {!isDevice.value && <button onClick={() => setReplaying(true)}>Replay…</button>}
        {!isDevice.value && <Action run={save}>Export marks</Action>}
      </header>
      {isReplaying && <ReplayDialog onClose={() => setReplaying(false)} />}
      {error && <p class="problem">{error}</p>}
      {page && (
        <dl class="totals">
          {Object.entries(page.totals).map(([name, count]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{count.toLocaleString('en')}</dd>
            </div>
          ))}
        </dl>
      )}
      <div class="actions filters" role="search">
        <select aria-label="Filter by outcome" value={filter.outcome ?? ''} onChange={narrow('outcome')}>
          <option value="">Any outcome</option>
          <option value="hold">Holds</option>
          <option value="probe">Probes</option>
          <option value="surface">Surfaces</option>
        </select>
        <select aria-label="Filter by mark" value={filter.mark ?? ''} onChange={narrow('mark')}>
          <option value="">Any mark</option>
          <option value="good">Marked good</option>
          <option value="bad">Marked bad</option>
          <option value="none">Not marked</option>
        </select>
        <input
          type="search"
          aria-label="Filter by rule"
          aria-keyshortcuts="/"
          placeholder="Rule"
          maxLength={100}
          defaultValue={filter.rule}
          onInput={narrow('rule')}
        />
      </div>
      {page?.items.length === 0 ? (
        <Empty title={isFiltered ? `No ${next ? 'newer ' : ''}decision matches` : 'No decisions yet'}>
          {!isFiltered && <p>The first appears when an agent ends a turn.</p>}
        </Empty>
      ) : (
        <ol class="audit">
          {page?.items.map((row) => (
            <AuditEntry key={row.id} row={row} mark={(verdict, reason) => mark(row.id, verdict, reason)} />
          ))}
        </ol>
      )}
      <div class="actions">
        {cursors.length > 0 && <button onClick={() => turnTo(cursors.slice(0, -1))}>← Newer</button>}
        {next && <button onClick={() => turnTo([...cursors, next])}>Older →</button>}
      </div>
    </div>
  )
}
