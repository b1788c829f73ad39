import type { VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import { Drawing, type Marks } from './drawing.js'
import { isUpright, layOut } from './lay-out.js'
import type { Chart } from './read-chart.js'

const ZOOM_STEP = 1.25
const [MIN_SCALE, MAX_SCALE, MAX_FITTED_SCALE] = [0.2, 3, 1.15]
/** The chart's text of 13 px is then 11 px. Rather than get smaller, it scrolls until the user asks for all of it. */
const MIN_READABLE_SCALE = 0.86
const MARGIN_PX = 12

/** Give it a key, as its chart must not change. */
export function ChartView({ chart, onPick, ...marks }: Marks & { chart: Chart; onPick: (id: string) => void }): VNode {
  const frame = useRef<HTMLDivElement>(null)
  const [room, setRoom] = useState({ width: 0, height: 0 })
  const [zoom, setZoom] = useState<number | null>(null)
  useLayoutEffect(() => {
    const measure = (): void => {
      const { width = 0, height = 0 } = frame.current?.getBoundingClientRect() ?? {}
      setRoom({ width: width - MARGIN_PX, height: height - MARGIN_PX })
    }
    const observer = new ResizeObserver(measure)
    if (frame.current) observer.observe(frame.current)
    measure()
    return () => observer.disconnect()
  }, [])
  const layout = useMemo(() => layOut(chart, room.width), [room.width])
  const fitted = Math.min(
    MAX_FITTED_SCALE,
    room.width / layout.width,
    isUpright(room.width) ? 1 : room.height / layout.height,
  )
  const scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, zoom ?? Math.max(fitted, MIN_READABLE_SCALE)))
  const innermost = marks.active.at(-1)
  useLayoutEffect(() => {
    const { box } = layout.states.find(({ state }) => state === innermost) ?? {}
    if (!box) return
    const [x, y] = [(box.x + box.width / 2) * scale, (box.y + box.height / 2) * scale]
    frame.current?.scrollTo(x - room.width / 2, y - room.height / 2)
  }, [layout, scale, innermost])

  return (
    <div class="chart">
      <div class="chart-frame" ref={frame} onPointerMove={pan}>
        <Drawing {...{ layout, scale, onPick }} {...marks} />
      </div>
      <div class="chart-foot">
        <p class="key faint grow">
          <span class="taken">led here</span> <span class="next">comes next</span> <span class="main">main path</span>
        </p>
        <button class="quiet" aria-label="Zoom out" aria-keyshortcuts="-" onClick={() => setZoom(scale / ZOOM_STEP)}>
          −
        </button>
        <button class="quiet" aria-keyshortcuts="0" onClick={() => setZoom(fitted)}>
          Fit
        </button>
        <button class="quiet" aria-label="Zoom in" aria-keyshortcuts="+" onClick={() => setZoom(scale * ZOOM_STEP)}>
          +
        </button>
      </div>
    </div>
  )
}

function pan(event: PointerEvent & { currentTarget: HTMLElement }): void {
  if (event.pointerType === 'mouse' && event.buttons === 1) {
    event.currentTarget.scrollBy(-event.movementX, -event.movementY)
  }
}
