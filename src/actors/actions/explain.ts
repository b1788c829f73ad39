import type { AnyMachineSnapshot, AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate'
import { evaluateGuard } from 'xstate/guards'
import { sessionMachine } from '../../machines/session.js'
import type { SessionContext, SessionSettings } from '../../machines/session/context.js'
import { refusals } from '../../machines/session/setup.js'
import type { ActorView, Explanation, WayOut } from '../contract/views.js'
import { viewOf } from '../host/session-view.js'

type Event = { type: string; output?: unknown }

/** What is known of an event before it happens. Nothing, if it cannot happen as things stand. */
type Foresee = (type: string) => { event: Event; dueAt?: number } | undefined

/** Whether a guard holds, or null if it reads more of the event than is known. */
function holds({ guard }: AnyTransitionDefinition, event: Event, snapshot: AnyMachineSnapshot): boolean | null {
  if (!guard) return true
  let isKnown = !event.type.endsWith('*')
  const watched = new Proxy(event, {
    has: (known, name) => (isKnown &&= name in known),
    get: (known, name) => ((isKnown &&= name in known), Reflect.get(known, name)),
  })
  try {
    const passes = evaluateGuard(guard, snapshot.context, watched, snapshot)
    return isKnown ? passes : null
  } catch (error) {
    if (isKnown) throw error
    return null
  }
}

function leavesOf(node: AnyStateNode, value: StateValue | undefined): AnyStateNode[] {
  const active = Object.entries(typeof value === 'string' ? { [value]: {} } : (value ?? {}))
  const leaves = active.flatMap(([key, inner]) => (node.states[key] ? leavesOf(node.states[key], inner) : []))
  return leaves.length > 0 ? leaves : [node]
}

/** A state's transitions and then its ancestors', by event, in the order in which XState tries them. */
function candidatesOf(leaf: AnyStateNode): Map<string, { transition: AnyTransitionDefinition; index: number }[]> {
  const candidates = new Map<string, { transition: AnyTransitionDefinition; index: number }[]>()
  for (let node: AnyStateNode | undefined = leaf; node; node = node.parent) {
    for (const [type, list] of [['', node.always ?? []] as const, ...node.transitions]) {
      candidates.set(type, [
        ...(candidates.get(type) ?? []),
        ...list.map((transition, index) => ({ transition, index })),
      ])
    }
  }
  return candidates
}

function waysOutOf(machine: AnyStateMachine, value: StateValue, context: object, foresee: Foresee): WayOut[] {
  const snapshot: AnyMachineSnapshot = machine.resolveState({ value, context })
  const leaves = leavesOf(machine.root, value).map(candidatesOf)
  const ways = new Map<string, WayOut>()
  for (const type of new Set(leaves.flatMap((candidates) => [...candidates.keys()]))) {
    const { event = { type }, dueAt } = foresee(type) ?? {}
    const then = { ...snapshot, context: { ...context, ...(dueAt !== undefined && { now: dueAt }) } }
    const tried = leaves.flatMap((candidates) => {
      let isTaken = false
      return (candidates.get(type) ?? []).map(({ transition, index }) => {
        const passes = holds(transition, event, then)
        const shut = passes === false ? ('guard' as const) : isTaken ? ('outranked' as const) : undefined
        isTaken ||= passes === true
        return { transition, index, shut, isSure: passes === true && !shut }
      })
    })
    const isRefused = tried.some(
      ({ transition, isSure }) => isSure && transition.actions.some((name) => String(name) in refusals),
    )
    for (const { transition, index, shut: own, isSure } of tried) {
      if (!transition.target?.length) continue
      const shut = !foresee(type) ? 'unarmed' : (own ?? (isRefused ? 'refused' : undefined))
      const way: WayOut = { source: transition.source.id, event: type, index, open: shut ? false : isSure || null }
      const key = `${way.source} ${type} ${index}`
      if (!ways.get(key)?.open) ways.set(key, { ...way, ...(shut ? { shut } : dueAt !== undefined && { dueAt }) })
    }
  }
  return [...ways.values()]
}

/** Explains a session, its hold or its probe. `actors` are those of one step, the session first. */
export function explainSession(
  machine: AnyStateMachine,
  actor: ActorView,
  [owner = actor, ...children]: ActorView[],
  { now, settings }: { now: number; settings: SessionSettings },
): Explanation {
  const context = owner.context as unknown as SessionContext
  const stored = Object.fromEntries(children.map((child) => [child.machine, { snapshot: child }]))
  const view = viewOf({ value: owner.value, context, children: stored }, settings)
  const isSession = machine === sessionMachine
  const next = view.next.filter(({ kind }) => isSession || kind === machine.id)
  const foresee: Foresee = (type) => {
    const kind = type === 'due' ? machine.id : /^(?:due|xstate\.done\.actor)\.(.+)/.exec(type)?.[1]
    if (kind === undefined) return { event: { type } }
    const dueAt = next.find((deadline) => deadline.kind === kind)?.dueAt
    return dueAt === undefined ? undefined : { event: { type, output: stored[kind]?.snapshot.context }, dueAt }
  }
  const scope = isSession && { now, settings: { ...settings, ...context.overrides } }
  const waysOut = waysOutOf(machine, actor.value as StateValue, { ...(actor.context as object), ...scope }, foresee)
  return { decision: view.decision, next: next.map(({ dueAt, text }) => ({ dueAt, text })), waysOut }
}

/** Explains any other actor. Its deadline's words are those of the transition that it will take, or of that one's target. */
export function explainActor(
  machine: AnyStateMachine,
  actor: ActorView,
  deadline?: { dueAt: number; event: Event },
): Explanation {
  const [value, context] = [actor.value as StateValue, actor.context as object]
  const foresee: Foresee = (type) => (type === deadline?.event.type ? deadline : { event: { type } })
  const [taken] = deadline ? machine.getTransitionData(machine.resolveState({ value, context }), deadline.event) : []
  const [target] = taken?.target ?? []
  const text = taken?.description ?? (target ? `it moves on to ${target.key}` : 'Bide looks at it again')
  return {
    decision: null,
    next: deadline ? [{ dueAt: deadline.dueAt, text }] : [],
    waysOut: waysOutOf(machine, value, context, foresee),
  }
}
