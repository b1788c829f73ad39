import type { Json } from '../../machines/engine-event.js'
import type { WaitCondition } from '../../machines/session/parts.js'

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
