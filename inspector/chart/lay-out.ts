import ELK, { type ElkExtendedEdge, type ElkNode } from 'elkjs/lib/elk-api.js'
import workerUrl from 'elkjs/lib/elk-worker.min.js?url'
import { labelSize } from './place-label.js'
import { captionOf, summaryOf, type Arrow, type Chart, type ChartState } from './read-chart.js'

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
  /** `labelBox` is the room kept for its label, which a large chart does not keep. */
  arrows: { arrow: Arrow; points: { x: number; y: number }[]; labelBox: Box | null }[]
}

const NAME_CHAR_PX = 9.2
/** Room for every label makes a chart with more arrows than this over three times as wide. */
const MAX_LABELLED_ARROWS = 20

const SPACING = {
  'elk.spacing.nodeNode': '28',
  'elk.spacing.edgeEdge': '11',
  'elk.spacing.edgeNode': '16',
  'elk.spacing.edgeLabel': '1',
  'elk.layered.spacing.nodeNodeBetweenLayers': '18',
  'elk.layered.spacing.edgeNodeBetweenLayers': '14',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '7',
}

const elk = new ELK({ workerUrl })
/** Every session has the same chart, and placing it is slow. */
const placings = new Map<string, ElkNode>()

/** Places a chart's states and arrows, in a worker. Every box is in the coordinates of the whole drawing. */
export async function layOut(chart: Chart): Promise<Layout> {
  const edges: ElkExtendedEdge[] = chart.arrows.map((arrow, at) => {
    const text = summaryOf(arrow)
    const label = { text, ...labelSize(text), layoutOptions: { 'elk.edgeLabels.inline': 'true' } }
    return {
      id: `arrow ${at}`,
      sources: [arrow.from],
      targets: [arrow.to],
      labels: chart.arrows.length <= MAX_LABELLED_ARROWS ? [label] : [],
    }
  })
  const placed = await place({
    id: 'drawing',
    layoutOptions: {
      ...SPACING,
      'elk.algorithm': 'layered',
      'elk.direction': 'DOWN',
      'elk.hierarchyHandling': 'INCLUDE_CHILDREN',
      'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
      'elk.json.shapeCoords': 'ROOT',
      'elk.json.edgeCoords': 'ROOT',
    },
    children: chart.root.children.map(nodeOf),
    edges,
  })
  const statesIn = (node: ElkNode): Layout['states'] =>
    (node.children ?? []).flatMap((child) => {
      const state = chart.states.get(child.id)
      return state ? [{ state, box: boxOf(child) }, ...statesIn(child)] : []
    })
  return {
    ...boxOf(placed),
    states: statesIn(placed),
    arrows: chart.arrows.map((arrow, at) => {
      const { sections = [], labels = [] } = placed.edges?.find(({ id }) => id === `arrow ${at}`) ?? {}
      const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
        startPoint,
        ...bendPoints,
        endPoint,
      ])
      return { arrow, points, labelBox: labels[0] ? boxOf(labels[0]) : null }
    }),
  }
}

async function place(graph: ElkNode): Promise<ElkNode> {
  const key = JSON.stringify(graph)
  const placed = placings.get(key) ?? (await elk.layout(graph))
  placings.set(key, placed)
  return placed
}

function nodeOf(state: ChartState): ElkNode {
  const { id, invokes, children } = state
  return {
    id,
    width: Math.max(96, captionOf(state).length * NAME_CHAR_PX + (state.isInitial ? 48 : 32)),
    height: invokes.length > 0 ? 46 : 34,
    children: children.map(nodeOf),
    layoutOptions: { ...SPACING, 'elk.padding': '[top=34,left=12,bottom=12,right=12]' },
  }
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x, y, width, height }
}
