import type { Step } from 'bide/client'
import type { VNode } from 'preact'
import { Time } from '../widgets/time.js'

interface Props {
  steps: readonly Step[]
  at: number
  isLive: boolean
  /** Null follows the live end. */
  onPick: (seq: number | null) => void
}

export function HistorySlider({ steps, at, isLive, onPick }: Props): VNode | null {
  const step = steps[at]
  if (!step) return null
  const go = (to: number): void => onPick(to >= steps.length - 1 ? null : (steps[Math.max(0, to)]?.seq ?? null))
  const place = `Step ${step.seq} of ${steps.at(-1)?.seq}`
  return (
    <div class="history">
      <span class="steppers">
        <button class="quiet" aria-label="Step back" aria-keyshortcuts="[" onClick={() => go(at - 1)}>
          ←
        </button>
        <button class="quiet" aria-label="Step forward" aria-keyshortcuts="]" onClick={() => go(at + 1)}>
          →
        </button>
      </span>
      <input
        type="range"
        class="grow"
        aria-label="History"
        aria-valuetext={`${place}: ${step.event.type}`}
        min={0}
        max={steps.length - 1}
        value={at}
        onInput={(event) => go(event.currentTarget.valueAsNumber)}
      />
      <span class="faint clip">
        {place} · <samp>{step.event.type}</samp> · <Time at={step.at} as="clock" />
      </span>
      <button aria-pressed={isLive} aria-keyshortcuts="L" onClick={() => onPick(null)}>
        Live
      </button>
    </div>
  )
}
