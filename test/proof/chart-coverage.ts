import type { AnyStateMachine, AnyStateNode, StateValue } from 'xstate'
import { getStateNodes } from 'xstate/graph'
import type { Step } from '../../src/actors/contract/views.js'

type Taken = Pick<Step['transitions'][number], 'source' | 'event' | 'index' | 'targets'>

const nameOf = ({ source, event, index }: Omit<Taken, 'targets'>): string =>
  `${source} on ${event || 'always'} #${index}`

function transitionsOf(node: AnyStateNode): string[] {
  const lists = [...node.transitions, ['', node.always ?? []] as const]
  return lists.flatMap(([event, list]) => list.map((_, index) => nameOf({ source: node.id, event, index })))
}

/** Every state and transition of some charts, struck off as a walk reaches them. */
export class ChartCoverage {
  readonly states: number
  readonly transitions: number
  readonly #nodes = new Map<string, AnyStateNode>()
  readonly #unreached = new Set<string>()

  constructor(machines: AnyStateMachine[]) {
    for (const { root } of machines) for (const node of [root, ...getStateNodes(root)]) this.#nodes.set(node.id, node)
    const transitions = [...this.#nodes.values()].flatMap(transitionsOf)
    for (const name of [...this.#nodes.keys(), ...transitions]) this.#unreached.add(name)
    this.states = this.#nodes.size
    this.transitions = transitions.length
  }

  get unreached(): string[] {
    return [...this.#unreached]
  }

  /** A state that is only passed through is in no snapshot, but it is the source or the target of a transition. */
  took(transitions: Taken[]): void {
    for (const taken of transitions)
      for (const name of [nameOf(taken), taken.source, ...taken.targets]) this.#unreached.delete(name)
  }

  rested(node: AnyStateNode, value: StateValue): void {
    this.#unreached.delete(node.id)
    const children = typeof value === 'string' ? [[value, {}] as const] : Object.entries(value)
    for (const [key, inner = {}] of children) this.rested(node.states[key]!, inner)
  }
}
