import type { VNode } from 'preact'
import { isDevice, refusal } from '../state/daemon-link.js'
import { WithCode } from '../widgets/elements.js'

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
        {refusal.value && isDevice.value && <WithCode text={`${refusal.value.message} `} />}
        {refusal.value && !isDevice.value && 'Its token is not the one that Bide has now. '}
        Run <code>bide open</code>, or open the whole address that <code>bide serve</code> printed.
      </p>
      <PairingField />
    </main>
  )
}

/** An app on a home screen has no address bar, and on an iPhone none of the browser's storage, so it is paired here. */
function PairingField(): VNode {
  const open = (form: HTMLFormElement): void => {
    location.hash = new URL(String(new FormData(form).get('link'))).hash
  }
  return (
    <form class="actions" onSubmit={(event) => (event.preventDefault(), open(event.currentTarget))}>
      <input
        class="grow"
        type="url"
        name="link"
        aria-label="A link from bide pair"
        placeholder="Or paste a link from bide pair"
        pattern=".*#token=.+"
        required
      />
      <button>Pair</button>
    </form>
  )
}
