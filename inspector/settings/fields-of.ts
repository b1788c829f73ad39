import type { Json } from 'bide/client'
import { asList, asObject } from '../widgets/json-values.js'

/** One setting, as its JSON Schema describes it. */
export interface Field {
  name: string
  about: string
  usual: Json
  kind: 'flag' | 'number' | 'text' | 'choice' | 'choices' | 'list'
  choices: string[]
  /** In words, such as "5 to 240". Empty if there is none. */
  range: string
}

export function fieldsOf(schema: Json): Field[] {
  return Object.entries(asObject(asObject(schema).properties)).map(([name, json]) => {
    const property = asObject(json)
    // A setting that may be unset is "this, or null".
    const shape = asObject(asList(property.anyOf)[0] ?? property)
    const choices = asList(shape.enum ?? asObject(shape.items).enum).map(String)
    return {
      name,
      about: String(property.description ?? ''),
      usual: property.default ?? null,
      kind: kindOf(Array.isArray(shape.type) ? shape.type[0] : shape.type, choices.length > 0),
      choices,
      range: rangeOf(shape),
    }
  })
}

function kindOf(type: Json | undefined, hasChoices: boolean): Field['kind'] {
  if (type === 'boolean') return 'flag'
  if (type === 'number' || type === 'integer') return 'number'
  if (type === 'array') return hasChoices ? 'choices' : 'list'
  return hasChoices ? 'choice' : 'text'
}

function rangeOf({ minimum, maximum, exclusiveMinimum }: Record<string, Json>): string {
  if (typeof minimum === 'number' && typeof maximum === 'number') return `${minimum} to ${maximum}`
  return typeof exclusiveMinimum === 'number' ? `above ${exclusiveMinimum}` : ''
}
