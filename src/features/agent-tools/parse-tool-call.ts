import type { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Json } from '../../machines/engine-event.js'
import type { WaitCondition } from '../../actors/contract/views.js'
import { inputSchemaOf, toolDefinitions } from './tool-definitions.js'

/** A call of one of the agent's tools, with its arguments checked. */
export type ToolCall =
  | { tool: 'wait'; reason: string; durationMs: number; until: WaitCondition | null }
  | { tool: 'countdown_start'; reason: string; delayMs: number; command: string }
  | { tool: 'send_message'; session: string; text: string; release: boolean }
  | { tool: 'schedule_wake'; everyMs?: number; cron?: string; timeZone?: string; prompt?: string }
  | { tool: 'request_setting_change'; name: string; value: Json; reason: string }

export type CallOf<Tool extends ToolCall['tool']> = Extract<ToolCall, { tool: Tool }>

export interface Caller {
  sessionId: string
  /** The same when a call is asked again after a restart, and then the call must not act again. */
  callId: string
  /** Aborts when nobody awaits the answer. That undoes nothing: the call may be asked again. */
  gone: AbortSignal
}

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
