import type { Json, Step } from 'bide/client'
import { asList, asObject, asText } from '../widgets/json-values.js'

export interface Transition {
  source: string
  /** Empty for an eventless one. */
  event: string
  /** Its place among the transitions of its source for this event, by which a step names it. */
  index: number
  guard: string
  /** What its guard asks, in plain words. */
  condition: string
  /** What it does in plain words, if the chart says. */
  description: string
  actions: string[]
  targets: string[]
}

export interface ChartState {
  id: string
  key: string
  /**
   * A `choice` is always left in the step that enters it. `any` is no real state: it stands for every state of its
   * parent, as the source of the parent's own transitions.
   */
  type: 'state' | 'final' | 'parallel' | 'choice' | 'history' | 'any'
  description: string
  isInitial: boolean
  /** The charts that it runs as children. */
  invokes: string[]
  transitions: Transition[]
  children: ChartState[]
}

/** All the transitions from one state to another, drawn as one arrow. */
export interface Arrow {
  from: string
  to: string
  transitions: Transition[]
}

export interface Chart {
  root: ChartState
  states: Map<string, ChartState>
  arrows: Arrow[]
}

const DRAWN_TYPES = ['final', 'parallel', 'history'] as const

/** Reads a machine's definition for drawing: as one chart, or one for each parallel region, the largest first. */
export function readCharts(definition: Json): Chart[] {
  const root = readState(definition)
  const regions = root.type === 'parallel' ? root.children : [root]
  return regions.map(chartOf).sort((a, b) => b.states.size - a.states.size)
}

/** A transition that stays in its state gets no arrow. */
function chartOf(root: ChartState): Chart {
  const states = new Map(descendants(root).map((state) => [state.id, state]))
  const arrows = new Map<string, Arrow>()
  for (const state of descendants(root)) {
    for (const transition of state.transitions) {
      for (const to of transition.targets.filter((target) => target !== state.id)) {
        const isInward = descendants(state).some(({ id }) => id === to)
        const from = isInward ? anyStateOf(state, states).id : state.id
        const arrow = arrows.get(`${from} ${to}`) ?? { from, to, transitions: [] }
        arrow.transitions.push(transition)
        arrows.set(`${from} ${to}`, arrow)
      }
    }
  }
  return { root, states, arrows: [...arrows.values()] }
}

export function captionOf({ key, type }: ChartState): string {
  return type === 'parallel' || type === 'history' ? `${key} (${type})` : key
}

/** As in `due.hold [mayNudge]`. */
export function labelOf({ event, guard }: Transition): string {
  const name = event.replace(/^xstate\.done\.(?:actor|state)\.(.*)/, '$1 done')
  return [name, guard && `[${guard}]`].filter(Boolean).join(' ') || 'otherwise'
}

/** As in `due.hold [mayNudge], if it has check-ins left`. */
export function sentenceOf(transition: Transition): string {
  return labelOf(transition) + (transition.condition && `, if ${transition.condition}`)
}

/** As in `turn.ended +3`. */
export function summaryOf({ transitions }: Arrow): string {
  const [first, ...rest] = new Set(transitions.map(labelOf))
  return `${first}${rest.length > 0 ? ` +${rest.length}` : ''}`
}

/** A machine's root describes its guards, in `meta.guards`. */
export function readState(json: Json, isInitial = false, described?: Json): ChartState {
  const node = asObject(json)
  const guards = asObject(described ?? asObject(node.meta).guards)
  const id = asText(node.id)
  const initial = idsOf(asObject(node.initial).target)
  const lists: [string, Json | undefined][] = [['', node.always], ...Object.entries(asObject(node.on))]
  const isPassed = asList(node.always).some((each) => !asObject(each).guard && asObject(each).target)
  return {
    id,
    key: asText(node.key),
    type: DRAWN_TYPES.find((type) => type === node.type) ?? (isPassed ? 'choice' : 'state'),
    description: asText(node.description),
    isInitial,
    invokes: asList(node.invoke).map((child) => asText(asObject(child).src)),
    transitions: lists.flatMap(([event, list]) =>
      asList(list)
        .map(asObject)
        .map(({ guard, description, actions, target }, index) => ({
          source: id,
          event,
          index,
          guard: nameOf(guard),
          condition: asText(guards[asText(asObject(guard).type ?? guard)]),
          description: asText(description),
          actions: asList(actions).map(nameOf).filter(Boolean),
          targets: idsOf(target),
        })),
    ),
    children: Object.values(asObject(node.states)).map((child) =>
      readState(child, initial.includes(asText(asObject(child).id)), guards),
    ),
  }
}

/**
 * The states that XState's state value names, each parent before its children. A step that an older release stored
 * may name a state that has since moved into another, or one that is gone.
 */
export function activeStates(parent: ChartState, value: Json | undefined): ChartState[] {
  const pathTo = (key: string, { children }: ChartState): ChartState[] => {
    const child = children.find((each) => each.key === key)
    const holder = children.find((each) => descendants(each).some((inner) => inner.key === key))
    return child ? [child] : holder ? [holder, ...pathTo(key, holder)] : []
  }
  return Object.entries(typeof value === 'string' ? { [value]: {} } : asObject(value)).flatMap(([key, inner]) => {
    const path = pathTo(key, parent)
    const state = path.at(-1)
    return state ? [...path, ...activeStates(state, inner)] : []
  })
}

/** Those of a step's transitions that this chart still has. */
export function takenIn({ states }: Chart, moves: Step['transitions']): Transition[] {
  return moves.flatMap(({ source, event, index, targets }) =>
    (states.get(source)?.transitions ?? []).filter(
      (known) => known.event === event && known.index === index && String(known.targets) === String(targets),
    ),
  )
}

function anyStateOf(parent: ChartState, states: Chart['states']): ChartState {
  const id = `${parent.id}.*`
  const known = states.get(id)
  if (known) return known
  const any: ChartState = { ...parent, id, key: 'any state', type: 'any', isInitial: false, invokes: [], children: [] }
  parent.children.unshift(any)
  states.set(id, any)
  return any
}

export function descendants(state: ChartState): ChartState[] {
  return [state, ...state.children.flatMap(descendants)]
}

function idsOf(targets: Json | undefined): string[] {
  return asList(targets).map((target) => asText(target).replace(/^#/, ''))
}

function nameOf(named: Json | undefined): string {
  const { type, params } = asObject(named)
  if (typeof type !== 'string') return asText(named)
  const values = typeof params === 'object' ? Object.values(params ?? {}) : params === undefined ? [] : [params]
  return values.length > 0 ? `${type} ${values.join(', ')}` : type
}
