import { type Arrow, captionOf, type Chart, type ChartState, descendants } from './read-chart.js'

export interface Box {
  x: number
  y: number
  width: number
  height: number
}

export interface Layout {
  width: number
  height: number
  /** Each parent before its children. */
  states: { state: ChartState; box: Box }[]
  /** One of the main path runs from an earlier stage to a later one. */
  arrows: { arrow: Arrow; from: Box; to: Box; isMain: boolean }[]
}

/** A chart's stages, each with the keys of its outermost states, and the arrows that tell its usual story. */
const MAIN_PATHS: Partial<Record<string, { stages: string[][]; arrows: [from: string, to: string][] }>> = {
  'session.status': {
    stages: [['any state', 'working'], ['deciding'], ['probing', 'idle'], ['stopping', 'closed']],
    arrows: [
      ['working', 'deciding'],
      ...['pausing', 'resting', 'surfaced', 'held', 'checking'].map((to): [string, string] => ['deciding', to]),
      ['idle', 'toStopped'],
    ],
  },
}

/** More would not fit a laptop at a size that can be read. */
const MAX_STAGES = 5
const CHAR_PX = 7.9
const [ROW_PX, HEAD_PX, PAD_PX, GAP_PX, STACK_GAP_PX] = [25, 23, 7, 5, 16]
const [MIN_STAGE_GAP_PX, MAX_STAGE_GAP_PX] = [36, 170]
/** For the arrows that swing out beside a stack. */
const MARGIN_PX = 18

type Group = Pick<Layout, 'width' | 'height' | 'states'>

function moved({ states }: Group, x: number, y: number): Layout['states'] {
  return states.map(({ state, box }) => ({ state, box: { ...box, x: box.x + x, y: box.y + y } }))
}

/** Puts groups side by side, or one under another. `align` is 0 for their starts and 0.5 for their middles. */
function join(groups: Group[], way: 'across' | 'down', gapPx: number, align = 0.5): Group {
  const [along, beside] = way === 'across' ? (['width', 'height'] as const) : (['height', 'width'] as const)
  const breadth = Math.max(0, ...groups.map((group) => group[beside]))
  let length = -gapPx
  const states = groups.flatMap((group) => {
    const [start, offset] = [length + gapPx, (breadth - group[beside]) * align]
    length = start + group[along]
    return way === 'across' ? moved(group, start, offset) : moved(group, offset, start)
  })
  return way === 'across' ? { width: length, height: breadth, states } : { width: breadth, height: length, states }
}

/** A state with its children in the order of the definition: one under another, or parallel ones side by side. */
function groupOf(state: ChartState, minWidth = 0): Group {
  const own = Math.max(minWidth, 72, captionOf(state).length * CHAR_PX + (state.isInitial ? 32 : 18))
  const box = (width: number, height: number): Layout['states'][number] => ({
    state,
    box: { x: 0, y: 0, width, height },
  })
  if (state.children.length === 0) return { width: own, height: ROW_PX, states: [box(own, ROW_PX)] }
  const widest = Math.max(own - 2 * PAD_PX, ...state.children.map((child) => groupOf(child).width))
  const inner =
    state.type === 'parallel'
      ? join(
          state.children.map((child) => groupOf(child)),
          'across',
          PAD_PX,
          0,
        )
      : join(
          state.children.map((child) => groupOf(child, widest)),
          'down',
          GAP_PX,
        )
  const [width, height] = [Math.max(own, inner.width + 2 * PAD_PX), HEAD_PX + inner.height + PAD_PX]
  return { width, height, states: [box(width, height), ...moved(inner, PAD_PX, HEAD_PX)] }
}

/** Unless its stages are named above, a state stands one stage past each earlier one that leads to it. */
function stagesOf({ root, arrows }: Chart): ChartState[][] {
  const named = MAIN_PATHS[root.id]?.stages
  const holds = (state: ChartState, id: string): boolean => descendants(state).some((inner) => inner.id === id)
  const ranks = new Map<ChartState, number>()
  for (const state of root.children) {
    const leadsHere = ([earlier]: [ChartState, number]): boolean =>
      arrows.some(({ from, to }) => holds(earlier, from) && holds(state, to))
    const found = Math.max(0, ...[...ranks].filter(leadsHere).map(([, rank]) => rank + 1))
    const rank = named ? named.findIndex((keys) => keys.includes(state.key)) : state.isInitial ? 0 : found
    ranks.set(state, Math.min(MAX_STAGES - 1, rank < 0 ? Infinity : rank))
  }
  const place = ({ key }: ChartState): number => named?.flat().indexOf(key) ?? 0
  return [...new Set(ranks.values())]
    .sort()
    .map((rank) => root.children.filter((state) => ranks.get(state) === rank).sort((a, b) => place(a) - place(b)))
}

export const isUpright = (roomPx: number): boolean => roomPx < 500

/** Places a chart's stages from left to right, spread over the room that there is, or on a phone from top to bottom. */
export function layOut(chart: Chart, roomPx: number): Layout {
  const stages = stagesOf(chart).map((states) =>
    join(
      states.map((state) => groupOf(state)),
      isUpright(roomPx) ? 'across' : 'down',
      STACK_GAP_PX,
    ),
  )
  const free = roomPx - 2 * MARGIN_PX - stages.reduce((sum, { width }) => sum + width, 0)
  const gapPx = Math.min(MAX_STAGE_GAP_PX, Math.max(MIN_STAGE_GAP_PX, free / Math.max(1, stages.length - 1)))
  const whole = isUpright(roomPx) ? join(stages, 'down', MIN_STAGE_GAP_PX) : join(stages, 'across', gapPx)
  const states = moved(whole, MARGIN_PX, PAD_PX)
  const main = MAIN_PATHS[chart.root.id]?.arrows
  const order = descendants(chart.root).map(({ id }) => id)
  const arrows = chart.arrows.flatMap((arrow) => {
    const [source, target] = [arrow.from, arrow.to].map((id) => states.find(({ state }) => state.id === id))
    if (!source || !target) return []
    // What any state may do is drawn from the state in which it usually happens.
    const [usual] =
      main?.find(
        ([from, to]) =>
          to === target.state.key &&
          (from === source.state.key || (source.state.type === 'any' && from !== 'deciding')),
      ) ?? []
    const from = states.find(({ state }) => state.key === usual) ?? source
    const isMain = main
      ? usual !== undefined
      : source.state.type !== 'any' && order.indexOf(arrow.from) < order.indexOf(arrow.to)
    return [{ arrow, from: from.box, to: target.box, isMain }]
  })
  return { width: whole.width + 2 * MARGIN_PX, height: whole.height + 2 * PAD_PX, states, arrows }
}
