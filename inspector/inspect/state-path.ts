import type { Json } from 'bide/client'
import { asObject } from '../parts/json.js'

/** XState's state value as a path, such as `nudged.second`. Of a session's parallel regions, it takes the status. */
export function statePath(value: Json | undefined): string {
  if (typeof value === 'string') return value
  const regions = asObject(value)
  if (regions.status !== undefined) return statePath(regions.status)
  return Object.entries(regions)
    .map(([key, inner]) => [key, statePath(inner)].filter(Boolean).join('.'))
    .join(', ')
}
