import type { VNode } from 'preact'
import { refusal } from '../state/connection.js'

/** The whole page once the daemon has turned this tab away, or if it never had a token. */
export function SignedOut(): VNode {
  if (refusal.value?.code === 'version_mismatch') {
    return (
      <main class="welcome">
        <h1>This page is from another version of Bide</h1>
        <p class="actions">
          <button class="primary" onClick={() => location.reload()}>
            Reload
          </button>
        </p>
      </main>
    )
  }
  return (
    <main class="welcome">
      <h1>This tab is not signed in</h1>
      <p>
        {refusal.value && 'Its token is not the one that Bide has now. '}
        Run <code>bide open</code>, or open the whole address that <code>bide serve</code> printed.
      </p>
    </main>
  )
}
