import type { VNode } from 'preact'
import { curveOf, placeLabel } from './curves.js'
import type { Layout } from './lay-out.js'
import { captionOf, labelOf, sentenceOf, summaryOf, type ChartState, type Transition } from './read-chart.js'

/** In the order of drawing, so the last is on top. */
const TONES = ['far', 'main', 'near', 'next', 'taken'] as const
/** A chart of no more states than this has room to label its main path. */
const FEW_STATES = 8

export interface Marks {
  active: ChartState[]
  /** What led here, what a deadline will take, and what the user has asked about. */
  taken: Transition[]
  next: Transition[]
  asked: Transition[]
  picked: ChartState | undefined
}

interface Props extends Marks {
  layout: Layout
  scale: number
  onPick: (id: string) => void
}

export function Drawing({ layout, scale, active, taken, next, asked, picked, onPick }: Props): VNode {
  const { width, height } = layout
  const isLeaf = ({ state }: Layout['states'][number]): boolean => state.children.length === 0
  const leaves = layout.states.filter(isLeaf).map(({ box }) => box)
  const arrows = layout.arrows
    .map(({ arrow, from, to, isMain }) => {
      const among = (marked: Transition[]): Transition | undefined =>
        arrow.transitions.findLast((it) => marked.includes(it))
      const step = among(taken)
      const tone = step ? 'taken' : among(next) ? 'next' : among(asked) ? 'near' : isMain ? 'main' : 'far'
      return {
        arrow,
        tone,
        isMain,
        curve: curveOf(from, to, leaves),
        label: step ? labelOf(step.event ? { ...step, guard: '' } : step) : summaryOf(arrow),
      } as const
    })
    .sort((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone))
  const used = layout.states.map((placed) => (isLeaf(placed) ? placed.box : { ...placed.box, width: 90, height: 22 }))
  const labels = arrows.toReversed().flatMap(({ arrow, curve, label, tone }) => {
    const isLabelled = tone === 'taken' || (tone !== 'far' && layout.states.length <= FEW_STATES)
    const box = isLabelled && placeLabel(label, curve, used, width)
    if (box) used.push(box)
    return box ? [{ arrow, label, box, tone }] : []
  })
  const drawState = ({ state, box }: Layout['states'][number]): VNode => (
    <State
      key={state.id}
      {...{ state, box }}
      isActive={active.includes(state)}
      isPicked={state === picked}
      onPick={() => onPick(state.id)}
    />
  )
  return (
    <svg
      class="drawing"
      role="group"
      aria-label="Statechart"
      viewBox={`0 0 ${width} ${height}`}
      width={width * scale}
      height={height * scale}
    >
      {TONES.map((tone) => (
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
      {layout.states.filter((placed) => !isLeaf(placed)).map(drawState)}
      {arrows.map(({ arrow, curve: [start, ...rest], tone, isMain }) => (
        <path
          key={`${arrow.from} ${arrow.to}`}
          class={`arrow ${tone}`}
          data-from={arrow.from}
          data-to={arrow.to}
          data-main={isMain}
          d={`M${start}C${rest.join(' ')}`}
          marker-end={`url(#tip-${tone})`}
        />
      ))}
      {layout.states.filter(isLeaf).map(drawState)}
      {labels.map(({ arrow, label, box, tone }) => (
        <g key={`label ${arrow.from} ${arrow.to}`} class={`label ${tone}`}>
          <title>{arrow.transitions.map(sentenceOf).join('\n')}</title>
          <rect {...box} rx={4} />
          <text x={box.x + box.width / 2} y={box.y + 13}>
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
        rx={state.type === 'choice' || state.type === 'history' ? box.height / 2 : 6}
      />
      {state.type === 'final' && <rect x={3} y={3} width={box.width - 6} height={box.height - 6} rx={4} />}
      {state.isInitial && <circle cx={9} cy={12.5} r={2.5} />}
      <text x={isParent ? (state.isInitial ? 16 : 9) : box.width / 2 + (state.isInitial ? 5 : 0)} y={17}>
        {captionOf(state)}
      </text>
    </g>
  )
}
