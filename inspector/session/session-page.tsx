import type { SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { SessionList } from '../sessions/session-list.js'
import { bide } from '../state/daemon-link.js'
import { hrefOf, route } from '../state/route.js'
import { loaded, sessions } from '../state/sessions.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { Dialog, Empty, StatusBadge } from '../widgets/elements.js'
import { Dock } from './dock.js'
import { ScheduleDialog } from './schedule-dialog.js'
import { SessionFacts } from './session-facts.js'
import { Transcript } from './transcript.js'

export function SessionPage({ id }: { id: string }): VNode {
  const session = sessions.value.get(id)
  // An address may hold a name, or the id of a fleet's queued job, which a session with another id replaces.
  const follow = async (): Promise<void> => {
    const found = session ? null : await bide().get({ session: id })
    if (found && found.id !== id && route.peek().id === id) location.replace(hrefOf('session', found.id))
  }
  useLoaded(follow, [id, !session])
  return (
    <div class="session-page">
      <SessionList current={id} />
      {session ? (
        <OneSession key={id} session={session} />
      ) : loaded.value === 'all' ? (
        <Empty title="There is no such session">
          <a href={hrefOf('inbox')}>Back to the inbox</a>
        </Empty>
      ) : (
        <Empty title="Loading…" />
      )}
    </div>
  )
}

function OneSession({ session }: { session: SessionView }): VNode {
  const [showsFacts, setShowsFacts] = useState(false)
  const [isDeleting, setDeleting] = useState(false)
  const [isScheduling, setScheduling] = useState(false)
  const { status, control } = session
  const on = { session: session.id }
  const isEnded = status === 'stopped' || status === 'archived'
  const remove = async (): Promise<void> => {
    await bide().remove(on)
    location.hash = hrefOf('inbox')
  }
  return (
    <div class={showsFacts ? 'session shows-facts' : 'session'}>
      <header class="pane-head">
        <h1 class="clip">{session.name}</h1>
        <StatusBadge session={session} />
        <span class="grow" />
        <span class="actions">
          <button class="quiet narrow-only" aria-pressed={showsFacts} onClick={() => setShowsFacts(!showsFacts)}>
            Details
          </button>
          <a class="button quiet" href={hrefOf('inspect', session.id)}>
            Inspect
          </a>
          {control === 'bide' && (status === 'running' || status === 'nudged') && (
            <Action run={() => bide().interrupt(on)}>Interrupt</Action>
          )}
          {status !== 'archived' && (
            <Action
              barredBy={isAtWork(session) && 'It is still at work; stop it first.'}
              run={() => bide().archive(on)}
            >
              Archive
            </Action>
          )}
          {isEnded ? (
            <button class="danger" onClick={() => setDeleting(true)}>
              Delete…
            </button>
          ) : (
            <Action tone="danger" run={() => bide().stop(on)}>
              Stop session
            </Action>
          )}
        </span>
      </header>
      <div class="conversation">
        <Transcript session={session} />
        <Dock session={session} />
      </div>
      <SessionFacts session={session} onSchedule={() => setScheduling(true)} />
      {isScheduling && <ScheduleDialog session={session} onClose={() => setScheduling(false)} />}
      {isDeleting && (
        <Dialog title={`Delete ${session.name}?`} onClose={() => setDeleting(false)}>
          <p>Its transcript and history are deleted for good. Its rows in the audit stay.</p>
          <Action tone="danger" run={remove}>
            Delete
          </Action>
        </Dialog>
      )}
    </div>
  )
}

/** Archiving also ends a turn and its jobs, which the word does not say, so such a session is stopped first. */
function isAtWork({ status, state, jobs }: SessionView): boolean {
  const isIdle = status === 'resting' || status === 'stopped' || state === 'surfaced.idle'
  return !isIdle || jobs.length > 0
}
