import type { Json, Step } from 'bide/client'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { useLoaded } from '../state/use-loaded.js'
import { Empty } from '../widgets/elements.js'
import { Drawing } from './drawing.js'
import { activeStates, type Chart, type ChartState, labelOf, takenIn } from './read-chart.js'

const ZOOM_STEP = 1.25
const [MIN_SCALE, MAX_SCALE, MAX_FITTED_SCALE] = [0.2, 3, 1.3]
/** Smaller than this cannot be read, so the chart scrolls until the user asks for all of it. */
const MIN_READABLE_SCALE = 0.6
const MARGIN_PX = 24

interface Props {
  chart: Chart
  /** XState's state value, from the chart's root down. */
  value: Json | undefined
  /** The transitions that led here. */
  last: Step['transitions']
}

/** Give it a key, as its chart must not change. */
export function ChartView({ chart, value, last }: Props): VNode {
  const { value: layout, error } = useLoaded(async () => (await import('./lay-out.js')).layOut(chart), [])
  const frame = useRef<HTMLDivElement>(null)
  const [room, setRoom] = useState({ width: 0, height: 0 })
  const [zoom, setZoom] = useState<number | null>(null)
  const [picked, setPicked] = useState<string | null>(null)
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([seen]) => seen && setRoom(seen.target.getBoundingClientRect()))
    if (frame.current) observer.observe(frame.current)
    return () => observer.disconnect()
  }, [])

  const active = activeStates(chart.root, value)
  const taken = takenIn(chart, last)
  const fitted = layout
    ? Math.min(MAX_FITTED_SCALE, (room.width - MARGIN_PX) / layout.width, (room.height - MARGIN_PX) / layout.height)
    : 1
  const scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, zoom ?? Math.max(fitted, MIN_READABLE_SCALE)))
  useLayoutEffect(() => {
    const { box } = layout?.states.find(({ state }) => state === active.at(-1)) ?? {}
    if (!box) return
    const [x, y] = [(box.x + box.width / 2) * scale, (box.y + box.height / 2) * scale]
    frame.current?.scrollTo(x - room.width / 2, y - room.height / 2)
  }, [layout, scale, active.at(-1)])

  const pickedState = picked === null ? undefined : chart.states.get(picked)
  return (
    <div class="chart">
      <div class="chart-frame" ref={frame} onPointerMove={pan}>
        {layout ? (
          <Drawing
            {...{ layout, scale, active, taken, picked }}
            onPick={(id) => setPicked(id === picked ? null : id)}
          />
        ) : (
          <Empty title={error ?? 'Laying out the chart…'} />
        )}
      </div>
      <div class="zoom">
        <button aria-label="Zoom out" aria-keyshortcuts="-" onClick={() => setZoom(scale / ZOOM_STEP)}>
          −
        </button>
        <button aria-keyshortcuts="0" onClick={() => setZoom(fitted)}>
          Fit
        </button>
        <button aria-label="Zoom in" aria-keyshortcuts="+" onClick={() => setZoom(scale * ZOOM_STEP)}>
          +
        </button>
      </div>
      {pickedState ? (
        <Transitions state={pickedState} chart={chart} />
      ) : (
        <section class="transitions" aria-label="Active states" tabIndex={0}>
          {[chart.root, ...active.filter(({ children }) => children.length === 0)].map((state) => (
            <Described key={state.id} state={state} />
          ))}
        </section>
      )}
    </div>
  )
}

function pan(event: PointerEvent & { currentTarget: HTMLElement }): void {
  if (event.pointerType === 'mouse' && event.buttons === 1) {
    event.currentTarget.scrollBy(-event.movementX, -event.movementY)
  }
}

function Described({ state }: { state: ChartState }): VNode {
  return (
    <p>
      <strong>{state.key}</strong> <span class="faint">{state.description}</span>
    </p>
  )
}

/** Everything that one state does, with what the drawing merges or leaves out. */
function Transitions({ state, chart }: { state: ChartState; chart: Chart }): VNode {
  return (
    <section class="transitions" aria-label={`Transitions of ${state.key}`} tabIndex={0}>
      <Described state={state} />
      {state.transitions.length === 0 && <p class="faint">It has no transitions of its own.</p>}
      <dl class="facts">
        {state.transitions.map((transition) => (
          <>
            <dt>{labelOf(transition)}</dt>
            <dd>
              {transition.targets.map((target) => `→ ${chart.states.get(target)?.key} `)}
              {transition.condition && `if ${transition.condition} `}
              <span class="faint">{transition.actions.join(', ')}</span>
            </dd>
          </>
        ))}
      </dl>
    </section>
  )
}
