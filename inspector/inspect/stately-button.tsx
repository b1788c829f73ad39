import { signal } from '@preact/signals'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide } from '../state/daemon-link.js'
import { Dialog } from '../widgets/elements.js'
import { type FieldReader, Form } from '../widgets/form.js'

/** Set while steps are being sent. It outlives the page, so the stream goes on beside the console. */
const stopSending = signal<(() => void) | null>(null)

/** Nothing of Stately's is loaded, and nothing is sent, before the user has agreed in the dialog. */
export function StatelyButton(): VNode {
  const [isAsking, setAsking] = useState(false)
  const start = async (field: FieldReader): Promise<void> => {
    const { streamToStately } = await import('./stream-to-stately.js')
    stopSending.value = await streamToStately(bide(), field('withData') !== undefined)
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
          <Form submit={start} buttons={<button class="primary">Open stately.ai</button>}>
            <p class="wide">
              It is a page hosted at stately.ai. Until you stop, this tab hands it Bide's charts, and each actor's id,
              states and event names.
            </p>
            <label class="tick wide">
              <input type="checkbox" name="withData" />
              Also send contexts and whole events, which hold your prompts, the agents' words and folder names
            </label>
          </Form>
        </Dialog>
      )}
    </>
  )
}
