import type { SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { SessionList } from '../sessions/session-list.js'
import { bide, isDevice } from '../state/daemon-link.js'
import { loaded, sessions } from '../state/live-sessions.js'
import { hrefOf, route } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { ChangesView } from '../tasks/changes-view.js'
import { ChoiceButtons } from '../widgets/choice-buttons.js'
import { Empty, StatusBadge } from '../widgets/elements.js'
import { Dock } from './dock.js'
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
  const hasChanges = Boolean(session.task?.worktree ?? session.task?.check)
  const showsChanges = hasChanges && route.value.query.get('view') === 'changes'
  const toggleChanges = (): void => {
    setShowsFacts(false)
    location.hash = hrefOf('session', session.id, new URLSearchParams(showsChanges ? {} : { view: 'changes' }))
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
          {hasChanges && (
            <button class="quiet" aria-pressed={showsChanges} onClick={toggleChanges}>
              Changes
            </button>
          )}
          {!isDevice.value && (
            <a class="button quiet" href={hrefOf('inspect', session.id)}>
              Inspect
            </a>
          )}
          <ChoiceButtons session={session} place="session" />
        </span>
      </header>
      {showsChanges ? (
        <ChangesView session={session} />
      ) : (
        <div class="conversation">
          <Transcript session={session} />
          <Dock session={session} />
        </div>
      )}
      <SessionFacts session={session} />
    </div>
  )
}
