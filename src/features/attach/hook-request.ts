import { z } from 'zod'
import { goalSchema } from '../../io/engines/goal.js'
import { HOOKED_ENGINES } from './hook-targets.js'

/** A field in a shape that Bide does not know must not cost it the whole event. */
const text = z.string().optional().catch(undefined)

const option = z.union([z.string().transform((label) => ({ label })), z.object({ label: z.string() })])
const question = z.object({ question: text, title: text, options: z.array(option).catch([]) })
const task = z.object({ id: z.string(), type: z.string(), status: text, description: text, command: text })
const cron = z.object({ id: z.string(), schedule: z.string(), prompt: text })

/** The input of a hook, in the fields that Claude Code and Codex share and a few of Claude Code's own. */
const hook = z.object({
  hook_event_name: z.string(),
  session_id: z.string().min(1).max(200),
  cwd: z.string().min(1).max(4096),
  transcript_path: z.string().min(1).max(4096).optional().catch(undefined),
  source: text,
  reason: text,
  agent_id: text,
  prompt: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: z
    .looseObject({ command: text, plan: text, message: text, questions: z.array(question).optional().catch(undefined) })
    .optional()
    .catch(undefined),
  goal: goalSchema.optional().catch(undefined),
  stop_hook_active: z.boolean().optional().catch(undefined),
  last_assistant_message: text,
  background_tasks: z.array(task).optional().catch(undefined),
  session_crons: z.array(cron).optional().catch(undefined),
  error: text,
  error_details: text,
  mcp_server_name: text,
  message: text,
})

export const hookRequest = z.object({ engine: z.enum(HOOKED_ENGINES), pid: z.int().min(1), hook })

/** From a hook that has `BIDE_SESSION` in its environment. */
export const markedRequest = z.object({ marker: z.string(), marked: hookRequest })

export type HookRequest = z.infer<typeof hookRequest>
export type Hook = HookRequest['hook']
