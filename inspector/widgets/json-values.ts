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
