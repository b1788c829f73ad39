import type { VNode } from 'preact'
import type { Layout } from './lay-out.js'
import { placeLabel } from './place-label.js'
import { captionOf, labelOf, sentenceOf, summaryOf, type ChartState, type Transition } from './read-chart.js'

const CORNER_PX = 7

interface Props {
  layout: Layout
  scale: number
  active: ChartState[]
  taken: Transition[]
  picked: string | null
  onPick: (id: string) => void
}

export function Drawing({ layout, scale, active, taken, picked, onPick }: Props): VNode {
  const { width, height } = layout
  const near = new Set(picked ? [picked] : active.map(({ id }) => id))
  const arrows = layout.arrows
    .map((placed) => {
      const step = placed.arrow.transitions.findLast((transition) => taken.includes(transition))
      const tone = step ? 'taken' : near.has(placed.arrow.from) || placed.arrow.to === picked ? 'near' : 'far'
      return { ...placed, tone, label: step ? labelOf(step) : summaryOf(placed.arrow) }
    })
    // Drawn last, so on top: far, near, taken.
    .sort((a, b) => a.tone.localeCompare(b.tone))
  const used = layout.states.map(({ state, box }) =>
    state.children.length > 0 ? { ...box, width: 100, height: 28 } : box,
  )
  const labels = arrows.toReversed().flatMap(({ arrow, points, label, labelBox, tone }) => {
    const box = labelBox ?? (tone === 'far' ? null : placeLabel(label, points, used, tone === 'taken'))
    if (box) used.push(box)
    return box ? [{ arrow, label, box, tone }] : []
  })
  return (
    <svg
      class="drawing"
      role="group"
      aria-label="Statechart"
      viewBox={`0 0 ${width} ${height}`}
      width={width * scale}
      height={height * scale}
    >
      {['far', 'near', 'taken'].map((tone) => (
        <marker
          key={tone}
          id={`tip-${tone}`}
          class={tone}
          viewBox="0 0 8 8"
          refX={7}
          refY={4}
          markerUnits="userSpaceOnUse"
          markerWidth={9}
          markerHeight={9}
          orient="auto"
        >
          <path d="M0 0.5L8 4L0 7.5z" />
        </marker>
      ))}
      {layout.states.map(({ state, box }) => (
        <State
          key={state.id}
          state={state}
          box={box}
          isActive={active.includes(state)}
          isPicked={state.id === picked}
          onPick={() => onPick(state.id)}
        />
      ))}
      {arrows.map(({ arrow, points, tone }) => (
        <path
          key={`${arrow.from} ${arrow.to}`}
          class={`arrow ${tone}`}
          data-from={arrow.from}
          data-to={arrow.to}
          d={rounded(points)}
          marker-end={`url(#tip-${tone})`}
        >
          <title>{arrow.transitions.map(sentenceOf).join('\n')}</title>
        </path>
      ))}
      {labels.map(({ arrow, label, box, tone }) => (
        <g key={`label ${arrow.from} ${arrow.to}`} class={`label ${tone}`}>
          <title>{arrow.transitions.map(sentenceOf).join('\n')}</title>
          <rect {...box} rx={4} />
          <text x={box.x + box.width / 2} y={box.y + 12.5}>
            {label}
          </text>
        </g>
      ))}
    </svg>
  )
}

function State(props: Layout['states'][number] & { isActive: boolean; isPicked: boolean; onPick: () => void }): VNode {
  const { state, box, isActive } = props
  const isParent = state.children.length > 0
  return (
    <g
      class={`state is-${state.type}${isParent ? ' parent' : ''}`}
      transform={`translate(${box.x} ${box.y})`}
      role="button"
      tabindex={0}
      data-state={state.key}
      aria-current={isActive}
      aria-pressed={props.isPicked}
      onClick={props.onPick}
      onKeyDown={(event) => (event.key === 'Enter' || event.key === ' ') && (event.preventDefault(), props.onPick())}
    >
      <title>{state.description}</title>
      <rect
        width={box.width}
        height={box.height}
        rx={state.type === 'choice' || state.type === 'history' ? box.height / 2 : 8}
      />
      {state.type === 'final' && <rect x={3} y={3} width={box.width - 6} height={box.height - 6} rx={5} />}
      {state.isInitial && <circle cx={9} cy={17} r={3} />}
      <text x={isParent ? 18 : box.width / 2} y={22}>
        {captionOf(state)}
      </text>
      {state.invokes.length > 0 && !isParent && (
        <text class="invokes" x={box.width / 2} y={37}>
          runs {state.invokes.join(', ')}
        </text>
      )}
    </g>
  )
}

function rounded(points: Layout['arrows'][number]['points']): string {
  return points
    .map(({ x, y }, at) => {
      const [before, after] = [points[at - 1], points[at + 1]]
      if (!before || !after) return `${before ? 'L' : 'M'}${x} ${y}`
      const toward = (other: typeof before): string => {
        const share = Math.min(0.5, CORNER_PX / Math.hypot(other.x - x, other.y - y))
        return `${x + (other.x - x) * share} ${y + (other.y - y) * share}`
      }
      return `L${toward(before)}Q${x} ${y} ${toward(after)}`
    })
    .join('')
}
