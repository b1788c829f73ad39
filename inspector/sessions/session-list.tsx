import { computed, signal } from '@preact/signals'
import type { SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { NEED_KINDS } from '../../src/detect/need-kinds.js'
import { formatChanges, waitsFor } from '../../src/detect/task-words.js'
import { listed, standingOf } from '../../src/ui-bridge/client/standing.js'
import { searchHref } from '../search/search-page.js'
import { health } from '../state/daemon-status.js'
import { loaded, sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { Empty, StatusBadge } from '../widgets/elements.js'
import { capitalised, counted, dollars, firstWords, previewOf, spaced, workplaceOf } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'
import { VirtualList } from '../widgets/virtual-list.js'

/** What a session is doing or waiting on, in one line, and the deadline that belongs to that. */
function doingOf(session: SessionView): { text: string; dueAt: number | null } {
  const { inbox, hold, waitCall, countdown, status } = session
  const phase = session.task?.worktree?.phase ?? 'unmerged'
  if (status === 'queued') return { text: `Queued: waits for ${waitsFor(session)}`, dueAt: null }
  if (status === 'checking') return { text: `Checking: ${session.task?.check?.command}`, dueAt: null }
  if (session.state === 'preparing') return { text: 'Setting up its worktree', dueAt: null }
  if (phase !== 'unmerged') return { text: capitalised(phase), dueAt: null }
  if (session.state === 'queued') return { text: 'Queued until a host has room', dueAt: null }
  if (countdown?.phase === 'counting') return { text: `Countdown: ${countdown.reason}`, dueAt: countdown.dueAt }
  if (inbox?.detail === 'plan' && status === 'surfaced') return { text: `Plan: ${firstWords(inbox.text)}`, dueAt: null }
  if (inbox && standingOf(session) === 'finished') return { text: previewOf(inbox.reason, inbox.text), dueAt: null }
  if (inbox && standingOf(session) === 'needs you')
    return { text: `${NEED_KINDS[inbox.reason].title}: ${previewOf(inbox.reason, inbox.text)}`, dueAt: null }
  if (waitCall) return { text: `Waiting: ${waitCall.reason}`, dueAt: waitCall.dueAt }
  if (hold) return { text: `Waiting on ${hold.on || spaced(hold.kind)}`, dueAt: hold.dueAt }
  if (session.snoozedUntil !== null) return { text: 'Snoozed', dueAt: session.snoozedUntil }
  if (status === 'probing') return { text: 'Asking whether it is waiting', dueAt: null }
  if (status === 'nudged') return { text: `Checking in on ${session.waiting?.on || 'its wait'}`, dueAt: null }
  if (status === 'running') {
    return {
      text: session.jobs.length > 0 ? `Working, with ${counted(session.jobs.length, 'job')}` : 'Working',
      dueAt: null,
    }
  }
  if (status === 'resting' && session.schedule) return { text: 'Next scheduled wake', dueAt: session.schedule.nextAt }
  return { text: status === 'resting' ? 'Needs nobody' : '', dueAt: null }
}

const filter = signal('')
const keyOf = (session: SessionView): string => session.id

const shown = computed(() => listed(sessions.value.values(), filter.value))

/** Takes the filter's words to the transcripts. */
function search(): void {
  location.hash = searchHref(filter.value)
  filter.value = ''
}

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
          placeholder="Filter"
          title="By name, folder, status, engine, host or id"
          value={filter.value}
          onInput={(event) => (filter.value = event.currentTarget.value)}
          onKeyDown={(event) =>
            event.key === 'Enter' && (all[0] ? (location.hash = hrefOf('session', all[0].id)) : search())
          }
        />
        {!current && (
          <button class="quiet" aria-keyshortcuts="F" title="Search the transcripts" onClick={search}>
            Search
          </button>
        )}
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
  const worktree = session.task?.worktree
  const nudges = session.nudge ?? session.waiting?.nudges ?? 0
  return (
    <a class="session-row" href={hrefOf('session', session.id)} aria-current={isCurrent ? 'page' : undefined}>
      <span class="row-title">
        <strong class="clip">{session.name}</strong>
        <span class="row-place faint clip" title={session.cwd}>
          {workplaceOf(session)} · {session.engine}
          {session.host && ` · ${session.host}`}
          {session.control !== 'bide' && ` · ${session.control}`}
        </span>
        {isLost && <span class="chip is-alarm">host lost</span>}
        <StatusBadge session={session} />
      </span>
      <span>
        <span class="row-doing clip">{text}</span>
        <span class="row-figures">
          {worktree?.changes && (
            <span title={formatChanges(worktree.changes)}>
              +{worktree.changes.added} -{worktree.changes.removed}
            </span>
          )}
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
