import type { VNode } from 'preact'
import { Time } from '../parts/time.js'
import { counted } from '../parts/words.js'
import { connection } from '../state/connection.js'
import { health } from '../state/daemon.js'

/** Whatever makes the page below less than the whole truth. */
export function Banners(): VNode {
  const { hosts = [], problems = [] } = health.value ?? {}
  return (
    <section aria-label="Connection" aria-live="polite">
      {connection.value === 'reconnecting' && (
        <p class="banner">
          <strong>Reconnecting to Bide…</strong> Your agents go on, and this page will catch up. If the daemon was
          stopped, start it with <code>bide serve</code>.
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
              <li key={at}>{problem}</li>
            ))}
          </ul>
        </details>
      )}
    </section>
  )
}
