import type { Results } from 'bide/client'
import type { VNode } from 'preact'
import { bide } from '../state/daemon-link.js'
import { useLoaded } from '../state/use-loaded.js'
import { Dialog } from '../widgets/elements.js'
import { counted, spaced } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'

const PAGE = 500
/** It stops at the page that reaches this. */
const MAX_CHANGES = 200

/** The stored replies, of every session, that today's rules read differently. */
export function ReplayDialog({ onClose }: { onClose: () => void }): VNode {
  const { value, error } = useLoaded(replay, [])
  return (
    <Dialog title="Replay with today's rules" onClose={onClose}>
      <p role="status">{error ?? (value ? summaryOf(value) : 'Reading the stored replies again…')}</p>
      {!!value?.items.length && (
        <ol class="replayed" tabIndex={0}>
          {value.items.map(({ row, was, now }) => (
            <li key={row.id}>
              <strong>
                {spaced(was)} → {spaced(now)}
              </strong>{' '}
              <span class="faint">
                {row.sessionName || 'deleted session'} · <Time at={row.at} as="clock" />
              </span>
              <p class="faint">{row.replyStart}</p>
            </li>
          ))}
        </ol>
      )}
    </Dialog>
  )
}

async function replay(): Promise<Results['replayAudit']> {
  let all = await bide().replayAudit({ limit: PAGE })
  while (all.next !== null && all.items.length < MAX_CHANGES) {
    const { items, next, checked } = await bide().replayAudit({ limit: PAGE, cursor: all.next })
    all = { items: [...all.items, ...items], next, checked: all.checked + checked }
  }
  return all
}

function summaryOf({ items, next, checked }: Results['replayAudit']): string {
  const rest = next === null ? '' : ' Older ones were not read.'
  return `Of ${counted(checked, 'verdict')}, ${items.length || 'none'} would change.${rest}`
}
