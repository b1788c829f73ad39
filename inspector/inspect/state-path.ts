import type { Json } from 'bide/client'
import { asObject } from '../parts/json.js'

/** XState's state value as a path, such as `nudged.second`. */
export function statePath(value: Json | undefined): string {
  if (typeof value === 'string') return value
  return Object.entries(asObject(value))
    .map(([key, inner]) => [key, statePath(inner)].filter(Boolean).join('.'))
    .join(', ')
}
