import type { VNode } from 'preact'

/** An app on a home screen has no address bar, and on an iPhone none of the browser's storage, so it is paired here. */
export function PairingField(): VNode {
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
