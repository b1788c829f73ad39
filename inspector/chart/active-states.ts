import type { Json } from 'bide/client'
import { asObject } from '../parts/json.js'
import type { ChartState } from './read-chart.js'

/** The states that XState's state value names, each parent before its children. */
export function activeStates(parent: ChartState, value: Json | undefined): ChartState[] {
  const inner = typeof value === 'string' ? { [value]: {} } : asObject(value)
  return parent.children
    .filter(({ key }) => Object.hasOwn(inner, key))
    .flatMap((state) => [state, ...activeStates(state, inner[state.key])])
}
