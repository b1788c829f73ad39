import type { ComponentChildren, VNode } from 'preact'
import { useContext, useState } from 'preact/hooks'
import { ReadingContext } from '../inbox/readable.js'
import { attempt } from '../state/toast.js'

interface Props {
  run: () => unknown
  children: ComponentChildren
  tone?: 'primary' | 'danger' | 'quiet'
  /** As in `aria-keyshortcuts`. */
  shortcut?: string
  label?: string
  pressed?: boolean
  /** It answers the item that it stands beside, so only once that can have been read. */
  answers?: boolean
  /** Disables it, and says why. */
  barredBy?: string | false
}

/** A button that runs one action at a time, and reports its failure. */
export function Action({ run, children, tone, shortcut, label, pressed, answers, barredBy }: Props): VNode {
  const [isBusy, setBusy] = useState(false)
  const around = useContext(ReadingContext)
  const reading = answers ? around : null
  const onClick = async (event: MouseEvent): Promise<void> => {
    // The second half of a double click would land on the next item's button, which nobody has read.
    if (isBusy || event.detail > 1) return
    setBusy(true)
    await attempt(() => (reading?.assertRead(), run()), { clearsNote: answers })
    setBusy(false)
  }
  return (
    <button
      type="button"
      class={tone}
      onClick={onClick}
      disabled={!!barredBy}
      title={barredBy || undefined}
      aria-busy={isBusy}
      aria-disabled={reading && !barredBy ? !reading.isReady : undefined}
      aria-label={label}
      aria-pressed={pressed}
      aria-keyshortcuts={shortcut}
    >
      {children}
      {shortcut && <kbd aria-hidden="true">{shortcut.replace('Shift+', '⇧')}</kbd>}
    </button>
  )
}
