import type { Json } from 'bide/client'

/** Reads JSON of an open shape, such as a context or a schema. What is not of the kind asked for reads as empty. */
export function asObject(json: Json | undefined): Record<string, Json> {
  return typeof json === 'object' && json !== null && !Array.isArray(json) ? json : {}
}

export function asList(json: Json | undefined): Json[] {
  return Array.isArray(json) ? json : []
}

export function asText(json: Json | undefined): string {
  return typeof json === 'string' ? json : ''
}

/** XState's state value as a path, such as `nudged.second`. Of a session's parallel regions, it takes the status. */
export function statePath(value: Json | undefined): string {
  if (typeof value === 'string') return value
  const regions = asObject(value)
  if (regions.status !== undefined) return statePath(regions.status)
  return Object.entries(regions)
    .map(([key, inner]) => [key, statePath(inner)].filter(Boolean).join('.'))
    .join(', ')
}
