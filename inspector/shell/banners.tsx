import { signal } from '@preact/signals'
import type { VNode } from 'preact'
import { endTour, TOUR_SPEED, tourSessions } from '../sessions/tour.js'
import { bide, connection, isDevice } from '../state/daemon-link.js'
import { health, readHealth } from '../state/daemon-status.js'
import { Action } from '../widgets/action-button.js'
import { WithCode } from '../widgets/elements.js'
import { counted } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'

/** Some parts are fetched when first needed, under names that an upgrade of the daemon changes. */
const lacksPart = signal(false)
addEventListener('vite:preloadError', () => (lacksPart.value = true))

/** Whatever makes the page below less than the whole truth. */
export function Banners(): VNode {
  const { hosts = [], problems = [] } = health.value ?? {}
  return (
    <section aria-label="Notices" aria-live="polite">
      {connection.value === 'reconnecting' && (
        <p class="banner">
          <strong>Reconnecting to Bide…</strong> Your agents go on, and this page will catch up. If the daemon was
          stopped, start it with <code>bide serve</code>.
        </p>
      )}
      {lacksPart.value && (
        <p class="banner actions">
          <span class="grow">
            A part of this page could not be loaded. Bide may have been upgraded since it opened.
          </span>
          <button onClick={() => location.reload()}>Reload</button>
        </p>
      )}
      {tourSessions.value.length > 0 && !isDevice.value && (
        <p class="banner actions is-news">
          <span class="grow">The demo sessions are scripted, and their time runs {TOUR_SPEED} times as fast.</span>
          <Action run={endTour}>End the tour</Action>
        </p>
      )}
      {hosts
        .filter(({ lost }) => lost)
        .map(({ name, seenAt }) => (
          <p class="banner" key={name}>
            <strong>The host {name} is lost.</strong> It was last seen <Time at={seenAt} as="clock" />, and its sessions
            are shown as they were then.
          </p>
        ))}
      {problems.length > 0 && (
        <details class="banner">
          <summary>Bide reports {counted(problems.length, 'problem')}</summary>
          <ul tabIndex={0}>
            {problems.map((problem, at) => (
              <li key={at}>
                <WithCode text={problem} />
              </li>
            ))}
          </ul>
          {!isDevice.value && <Action run={() => bide().clearProblems().then(readHealth)}>Clear</Action>}
        </details>
      )}
    </section>
  )
}
