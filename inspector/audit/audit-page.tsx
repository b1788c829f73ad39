import type { AuditRow } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide } from '../state/daemon-link.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { Empty, saveFile } from '../widgets/elements.js'
import { AuditEntry } from './audit-entry.js'
import { ReplayDialog } from './replay-dialog.js'

const PAGE = 50

export function AuditPage({ sessionId }: { sessionId: string | null }): VNode {
  const [cursors, setCursors] = useState<string[]>([])
  const [isReplaying, setReplaying] = useState(false)
  const query = { session: sessionId ?? undefined, cursor: cursors.at(-1), limit: PAGE }
  const { value: page, error, reload } = useLoaded(() => bide().audit(query), [query.cursor])
  const save = async (): Promise<void> =>
    saveFile('bide-audit.json', `${JSON.stringify(await bide().exportAudit(), null, 2)}\n`)
  const mark = async (
    id: number,
    verdict: NonNullable<AuditRow['mark']>['verdict'] | null,
    reason?: string,
  ): Promise<void> => {
    await bide().markAudit({ id, verdict, reason })
    reload()
  }
  const turnTo = (to: string[]): void => {
    setCursors(to)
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
        <button onClick={() => setReplaying(true)}>Replay…</button>
        <Action run={save}>Export marks</Action>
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
      {page?.items.length === 0 ? (
        <Empty title="No decisions yet">
          <p>The first appears when an agent ends a turn.</p>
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
