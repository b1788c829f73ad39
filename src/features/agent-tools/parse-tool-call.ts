import type { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import { inputSchemaOf, type ToolCall, toolDefinitions } from './tool-definitions.js'

const MAX_ERROR_CHARS = 1000

/** Checks a call as the model wrote it. Its error names each wrong argument, and what is right. */
export function parseToolCall(tool: string, args: Record<string, unknown>): ToolCall {
  const definition = toolDefinitions.find(({ name }) => name === tool)
  if (!definition) {
    const names = toolDefinitions.map(({ name }) => name).join(', ')
    throw new BideError('invalid_argument', `There is no tool ${tool.slice(0, 100)}. The tools are ${names}.`)
  }
  const parsed = definition.input.safeParse(withoutNulls(args), { reportInput: true })
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(describe).join('. ').slice(0, MAX_ERROR_CHARS)
  const names = Object.keys(inputSchemaOf(definition).properties).join(', ')
  throw new BideError('invalid_argument', `${faults}. The arguments of ${tool} are ${names}.`)
}

/** Some models write null for each argument that they mean to leave out. Only a setting's `value` can be null. */
function withoutNulls(args: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(args)
      .filter(([name, value]) => value !== null || name === 'value')
      .map(([name, value]) => [name, name === 'until' && typeof value === 'object' ? withoutNulls(value) : value]),
  )
}

function describe(issue: z.core.$ZodIssue): string {
  const name = issue.path.join('.')
  if (name === '') return issue.code === 'unrecognized_keys' ? `Leave out ${issue.keys.join(', ')}` : issue.message
  return issue.input === undefined ? `${name} is missing` : `${name} must be ${issue.message}`
}
