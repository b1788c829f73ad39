import type { SessionView, WatchView } from 'bide/client'
import type { VNode } from 'preact'
import { bide } from '../state/daemon-link.js'
import { useLoaded } from '../state/use-loaded.js'
import { Verbatim, WithCode } from '../widgets/elements.js'
import { Time } from '../widgets/time.js'

/** A look that finds nothing new is no commit of the session, so the page has to ask. */
const REFRESH_MS = 1000

/** What is watched for a session, what was last seen, and when the next look is. */
export function Watches({ session }: { session: SessionView }): VNode | null {
  return session.waitCall?.until || session.watches ? <WatchList key={session.id} session={session} /> : null
}

function WatchList({ session }: { session: SessionView }): VNode {
  const { value = [] } = useLoaded(() => bide().watches({ session: session.id }), [session.rowCount], REFRESH_MS)
  return (
    <>
      {value.map((watch) => (
        <WatchCard key={watch.id} watch={watch} />
      ))}
    </>
  )
}

function WatchCard({ watch: { by, what, seen, lookedAt, nextLookAt } }: { watch: WatchView }): VNode {
  return (
    <section class="card is-held" aria-label="Watching">
      <span class="chip is-held">{by === 'user' ? 'Your watch' : 'Watching'}</span>
      <span class="grow">
        Until <WithCode text={what} />
      </span>
      {lookedAt !== null && (
        <span class="faint">
          Looked <Time at={lookedAt} as="ago" />
          {nextLookAt !== null && (
            <>
              ; next in <Time at={nextLookAt} as="left" />
            </>
          )}
        </span>
      )}
      {seen && <Verbatim text={seen} />}
    </section>
  )
}
