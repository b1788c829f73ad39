import { computed, signal } from '@preact/signals'
import type { VNode } from 'preact'
import { Empty } from '../parts/empty.js'
import { StatusBadge } from '../parts/status-badge.js'
import { Time } from '../parts/time.js'
import { VirtualList } from '../parts/virtual-list.js'
import { dollars, folderName } from '../parts/words.js'
import { health } from '../state/daemon.js'
import { hrefOf } from '../state/route.js'
import { loaded, sessions } from '../state/sessions.js'
import type { SessionView, Status } from 'bide/client'
import { doingOf } from './doing-of.js'

/** Live sessions share a rank, so that a row does not jump each time that its status changes. */
const RANK: Record<Status, number> = {
  running: 0,
  held: 0,
  probing: 0,
  nudged: 0,
  surfaced: 0,
  resting: 1,
  stopped: 2,
  archived: 3,
}

const filter = signal('')
const keyOf = (session: SessionView): string => session.id

const shown = computed(() => {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean)
  const matches = ({ id, name, cwd, status, engine, host = '' }: SessionView): boolean =>
    words.every((word) => `${name} ${cwd} ${status} ${engine} ${host} ${id}`.toLowerCase().includes(word))
  return [...sessions.value.values()]
    .filter(matches)
    .sort((a, b) => RANK[a.status] - RANK[b.status] || b.createdAt - a.createdAt)
})

export function SessionList({ current }: { current?: string }): VNode {
  const all = shown.value
  const at = all.findIndex(({ id }) => id === current)
  const step = (by: number, key: string, label: string): VNode => (
    <button
      class="quiet"
      aria-label={label}
      aria-keyshortcuts={key}
      onClick={() => (location.hash = hrefOf('session', all[at + by]?.id ?? current))}
    >
      {by < 0 ? '↑' : '↓'}
    </button>
  )
  return (
    <section class="sessions pane" aria-labelledby="sessions-title">
      <header class="pane-head">
        <h2 id="sessions-title">Sessions</h2>
        <span class="faint grow">
          {all.length.toLocaleString('en')}
          {loaded.value !== 'all' && '…'}
        </span>
        <input
          type="search"
          aria-label="Filter sessions"
          aria-keyshortcuts="/"
          placeholder={current ? 'Filter' : 'Filter by name, folder or status'}
          value={filter.value}
          onInput={(event) => (filter.value = event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && all[0] && (location.hash = hrefOf('session', all[0].id))}
        />
        {current && (
          <span class="steppers">
            {step(-1, 'K', 'Previous session')}
            {step(1, 'J', 'Next session')}
          </span>
        )}
      </header>
      {all.length === 0 && loaded.value === 'all' ? (
        <Empty title="No session matches">
          <button onClick={() => (filter.value = '')}>Clear the filter</button>
        </Empty>
      ) : (
        <VirtualList label="All sessions" items={all} keyOf={keyOf} rowPx={56} reveal={current}>
          {(session) => <SessionRow session={session} isCurrent={session.id === current} />}
        </VirtualList>
      )}
    </section>
  )
}

function SessionRow({ session, isCurrent }: { session: SessionView; isCurrent: boolean }): VNode {
  const { text, dueAt } = doingOf(session)
  const isLost = health.value?.hosts?.some(({ name, lost }) => lost && name === session.host)
  const nudges = session.nudge === null ? (session.waiting?.nudges ?? 0) : 0
  return (
    <a class="session-row" href={hrefOf('session', session.id)} aria-current={isCurrent ? 'page' : undefined}>
      <span class="row-title">
        <strong class="clip">{session.name}</strong>
        <span class="row-place faint clip" title={session.cwd}>
          {folderName(session.cwd)} · {session.engine}
          {session.host && ` · ${session.host}`}
          {session.control !== 'bide' && ` · ${session.control}`}
        </span>
        {isLost && <span class="chip is-alarm">host lost</span>}
        <StatusBadge session={session} />
      </span>
      <span>
        <span class="row-doing clip">{text}</span>
        <span class="row-figures">
          {nudges > 0 && <span title="Check-ins so far">{nudges} of 3</span>}
          {dueAt !== null && <Time at={dueAt} as="left" />}
          <span class="row-cost" title={session.costUsd === null ? 'This engine reports no cost' : 'Cost so far'}>
            {session.costUsd === null ? '–' : dollars(session.costUsd)}
          </span>
        </span>
      </span>
    </a>
  )
}
