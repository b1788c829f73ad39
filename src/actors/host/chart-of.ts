import type { AnyStateMachine, AnyStateNode } from 'xstate'
import type { Json } from '../contract/engine.js'

function definitionOf(node: AnyStateNode): object {
  const states = Object.entries(node.states).map(([key, child]) => [key, definitionOf(child)])
  return { ...node.definition, always: node.always ?? [], states: Object.fromEntries(states) }
}

/** A machine's definition as XState's `toJSON` gives it, with the eventless transitions that it leaves out. */
export function chartOf(machine: AnyStateMachine): Json {
  return JSON.parse(JSON.stringify(definitionOf(machine.root))) as Json
}
