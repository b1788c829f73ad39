import {
  type AnyActorScope,
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type AnyStateNode,
  type AnyTransitionDefinition,
  spawnChild,
  type StateValue,
  stopChild,
} from 'xstate'
import { evaluateGuard } from 'xstate/guards'

/** Far more than a day's work reaches. Past it, all are worked out again. */
const MAX_CONFIGURATIONS = 5000

type Transition = AnyTransitionDefinition
type Place = Pick<AnyMachineSnapshot, '_nodes' | 'value' | 'tags' | 'historyValue'>

/** An active state that may take some event, after those inside it have declined. */
interface Listener {
  /** Its own transitions for that event, in the order in which they are tried. */
  candidates: Transition[]
  inner: Listener[]
}

/** What a set of transitions does: its actions in order, by name or as a start or stop of a child, and where it leads. */
export interface Plan {
  actions: (string | object)[]
  next: Configuration
}

function firstAllowed(
  candidates: Transition[],
  snapshot: AnyMachineSnapshot,
  event: AnyEventObject,
): Transition | undefined {
  for (const candidate of candidates)
    if (!candidate.guard || evaluateGuard(candidate.guard, snapshot.context, event, snapshot)) return candidate
  return undefined
}

/** XState's development build, which test runners load, warns of each child that a rehearsal leaves unstarted. */
function unwarned<Result>(rehearse: () => Result): Result {
  const { warn } = console
  console.warn = (): void => {}
  try {
    return rehearse()
  } finally {
    console.warn = warn
  }
}

/** A set of active states. What does not depend on the context is worked out by XState, once. */
export class Configuration {
  /** The ids of the states. */
  readonly modes: Set<string>
  readonly #listeners = new Map<string, Listener | undefined>()
  readonly #plans: { transitions: Transition[]; plan: Plan }[] = []
  /** For each innermost state, its eventless transitions and then those of the states around it. */
  readonly #eventless: Transition[][]

  constructor(
    private readonly chart: ChartPlans,
    readonly place: Place,
  ) {
    this.modes = new Set(place._nodes.map(({ id }) => id))
    const around = (node?: AnyStateNode): Transition[] => (node ? [...(node.always ?? []), ...around(node.parent)] : [])
    const innermost = place._nodes.filter(({ type }) => type === 'atomic')
    this.#eventless = innermost.map(around).filter(({ length }) => length > 0)
  }

  select(snapshot: AnyMachineSnapshot, event: AnyEventObject): Transition[] {
    const { type } = event
    if (!this.#listeners.has(type)) this.#listeners.set(type, this.#listenerOf(this.chart.machine.root, type))
    const selected: Transition[] = []
    const ask = ({ candidates, inner }: Listener): void => {
      const before = selected.length
      for (const listener of inner) ask(listener)
      const taken = selected.length === before && firstAllowed(candidates, snapshot, event)
      if (taken) selected.push(taken)
    }
    const root = this.#listeners.get(type)
    if (root) ask(root)
    return selected
  }

  selectEventless(snapshot: AnyMachineSnapshot, event: AnyEventObject): Transition[] {
    const selected: Transition[] = []
    for (const candidates of this.#eventless) {
      const taken = firstAllowed(candidates, snapshot, event)
      if (taken && !selected.includes(taken)) selected.push(taken)
    }
    return selected
  }

  planOf(transitions: Transition[]): Plan {
    for (const { transitions: known, plan } of this.#plans)
      if (known.length === transitions.length && known.every((one, at) => one === transitions[at])) return plan
    const plan = this.#rehearse(transitions)
    this.#plans.push({ transitions, plan })
    return plan
  }

  #listenerOf(node: AnyStateNode, type: string): Listener | undefined {
    const active = Object.values<AnyStateNode>(node.states).filter((child) => this.place._nodes.includes(child))
    const inner = active.flatMap((child) => this.#listenerOf(child, type) ?? [])
    const wildcards = [...node.transitions.keys()]
      .filter((heard) => heard.endsWith('*') && `${type}.`.startsWith(heard.slice(0, -1)))
      .sort((first, second) => second.length - first.length)
    const candidates = [type, ...wildcards].flatMap((heard) => node.transitions.get(heard) ?? [])
    return candidates.length > 0 || inner.length > 1 ? { candidates, inner } : inner[0]
  }

  /** XState takes the transitions in a chart that has no implementations, and so only names each action. */
  #rehearse(transitions: Transition[]): Plan {
    const { machine } = this.chart
    const guards = new Proxy({}, { get: () => () => false })
    const bare: AnyStateMachine = Object.assign(Object.create(machine), {
      implementations: { actions: {}, actors: {}, delays: {}, guards },
      getTransitionData: () => transitions,
    })
    const invoked = ({ _nodes }: Place): AnyStateNode['invoke'] => _nodes.flatMap(({ invoke }) => invoke)
    const children = Object.fromEntries(invoked(this.place).map(({ id }) => [id, { id }]))
    const named: { type: string; params?: { id: string } }[] = []
    let isOver = false
    const scope = {
      actionExecutor: (action: (typeof named)[number]) => isOver || named.push(action),
      system: { _sendInspectionEvent: () => (isOver = true) },
    } as unknown as AnyActorScope
    const from = { ...this.place, machine: bare, status: 'active', context: {}, children } as AnyMachineSnapshot
    const [after = from] = unwarned(() => machine.microstep(from, { type: 'rehearsal' }, scope))
    const actions = named.map(({ type, params }) => {
      const child = invoked(after).find(({ id }) => id === params?.id)
      if (type === 'xstate.spawnChild' && child) return spawnChild(child.src as never, child as never)
      return type === 'xstate.stopChild' ? stopChild(params?.id ?? '') : type
    })
    return { actions, next: this.chart.of(after) }
  }
}

/** The configurations that a chart has been in. It must have no final state or delay, and name all its actions. */
export class ChartPlans {
  /** The chart, but quicker at finding a state by its id, which most guards do. */
  readonly machine: AnyStateMachine
  readonly #known = new Map<string, Configuration>()

  constructor(chart: AnyStateMachine) {
    const nodes = new Map<string, AnyStateNode>()
    const getStateNodeById = (id: string): AnyStateNode =>
      nodes.get(id) ?? (nodes.set(id, chart.getStateNodeById(id)).get(id) as AnyStateNode)
    this.machine = Object.assign(Object.create(chart), { getStateNodeById })
  }

  /** The order of the states counts, since eventless transitions of several regions are taken in it. */
  of({ _nodes, value, tags, historyValue }: Place): Configuration {
    const key = [_nodes, ...Object.values<AnyStateNode[]>(historyValue)]
      .map((nodes) => nodes.map(({ order }) => order))
      .join(';')
    return this.#remember(key, () => ({ _nodes, value, tags, historyValue }))
  }

  ofValue(value: StateValue): Configuration {
    return this.#remember(JSON.stringify(value), () => {
      const { _nodes, tags, historyValue } = this.machine.resolveState({ value, context: {} })
      return { _nodes, value, tags, historyValue }
    })
  }

  #remember(key: string, place: () => Place): Configuration {
    const known = this.#known.get(key)
    if (known) return known
    if (this.#known.size >= MAX_CONFIGURATIONS) this.#known.clear()
    const made = new Configuration(this, place())
    this.#known.set(key, made)
    return made
  }
}
