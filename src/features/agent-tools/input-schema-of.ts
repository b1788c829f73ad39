import { z } from 'zod'
import type { ToolDefinition } from './tool-definitions.js'

interface InputSchema {
  type: 'object'
  properties: Record<string, object>
  required: string[]
}

/** A tool's arguments in the plain part of JSON Schema that every model's API takes. Bide checks the rest itself. */
export function inputSchemaOf({ input }: ToolDefinition): InputSchema {
  const { properties = {}, required = [] } = z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      for (const keyword of ['pattern', 'maxLength', 'exclusiveMinimum', 'additionalProperties']) {
        delete jsonSchema[keyword]
      }
    },
  })
  const described = Object.entries(properties).flatMap(([name, it]) => (typeof it === 'object' ? [[name, it]] : []))
  return { type: 'object', properties: Object.fromEntries(described), required }
}
