import { signal } from '@preact/signals'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide } from '../state/daemon-link.js'
import { Action } from '../widgets/action-button.js'
import { Dialog } from '../widgets/elements.js'

/** Set while steps are being sent. It outlives the page, so the stream goes on beside the console. */
const stopSending = signal<(() => void) | null>(null)

/** Nothing of Stately's is loaded, and nothing is sent, before the user has agreed in the dialog. */
export function StatelyButton(): VNode {
  const [isAsking, setAsking] = useState(false)
  const [withData, setWithData] = useState(false)
  const start = async (): Promise<void> => {
    const { streamToStately } = await import('./stream-to-stately.js')
    stopSending.value = await streamToStately(bide(), withData)
    setAsking(false)
  }
  const stop = (): void => {
    stopSending.value?.()
    stopSending.value = null
  }
  if (stopSending.value) return <button onClick={stop}>Stop sending to Stately</button>
  return (
    <>
      <button class="quiet" onClick={() => setAsking(true)}>
        Stately…
      </button>
      {isAsking && (
        <Dialog title="Open Stately's inspector?" onClose={() => setAsking(false)}>
          <p>
            It is a page hosted at stately.ai. Until you stop, this tab hands it Bide's charts, and each actor's id,
            states and event names.
          </p>
          <p>
            <label>
              <input type="checkbox" checked={withData} onChange={() => setWithData(!withData)} /> Also send contexts
              and whole events, which hold your prompts, the agents' words and folder names
            </label>
          </p>
          <Action tone="primary" run={start}>
            Open stately.ai
          </Action>
        </Dialog>
      )}
    </>
  )
}
