import { z } from 'zod'
import { editDiff, editIn } from '../edit-diff.js'
import type { Wire } from '../process/translator.js'
import type { ClaudeState } from './claude-state.js'
import { EDIT_TOOLS, summarizeTool } from './describe-request.js'
import { askCost } from './follow-cost.js'
import { reportEndedJobs } from './follow-jobs.js'
import { beginTurn, confirmSaved, takeMessage } from './follow-turn.js'
import { readWakeTool } from './follow-wakes.js'

const SHELL_TOOLS = new Set(['Bash', 'Monitor'])

const block = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional().catch(undefined),
  tool_use_id: z.string().optional(),
  is_error: z.boolean().nullish(),
  content: z.unknown().optional(),
})
type Block = z.infer<typeof block>

const content = z.union([z.string().transform((text): Block[] => [{ type: 'text', text }]), z.array(block)])
const line = z.object({
  message: z.object({ content }),
  parent_tool_use_id: z.string().nullish(),
  uuid: z.string().default(''),
  isReplay: z.boolean().optional(),
  error: z.string().optional().catch(undefined),
  tool_use_result: z.unknown().optional(),
})

export function readAssistant(state: ClaudeState, raw: unknown, wire: Wire): void {
  const { message, parent_tool_use_id, error } = line.parse(raw)
  const subAgent = Boolean(parent_tool_use_id)
  if (!subAgent) {
    beginTurn(state, wire)
    confirmSaved(state, wire)
    if (state.turn?.compacted) return
    // An API error is written as if the model had said it. The result that follows reports it.
    if (error && state.turn) return void (state.turn.apiError = error)
  }
  for (const { type, text, id, name, input = {} } of message.content) {
    if (state.turn && !subAgent && (type === 'text' || type === 'tool_use')) state.turn.spoke = type === 'text'
    if (type === 'text' && text?.trim()) wire.emit({ type: 'text', text, ...(subAgent && { subAgent }) })
    else if (type === 'tool_use' && id && name) {
      const command = SHELL_TOOLS.has(name) && typeof input.command === 'string' ? input.command : undefined
      const edit = EDIT_TOOLS.includes(name) ? editIn(input) : undefined
      const diff = edit && editDiff(edit)
      state.tools[id] = { name, command, subAgent, diff, ...(typeof input.cron === 'string' && { cron: input.cron }) }
      const summary = summarizeTool(name, input)
      wire.emit({ type: 'tool.started', id, name, summary, ...(command && { command }), ...(subAgent && { subAgent }) })
      if (!subAgent) reportEndedJobs(state, wire)
    } else wire.emit({ type: 'activity' })
  }
}

const written = z.object({ type: z.string().optional(), originalFile: z.string().nullish() })

/** The result of an edit repeats it, with the file as it was unless that is large. */
function writtenDiff(result: unknown): string | undefined {
  const edit = editIn(result)
  const { type, originalFile } = written.safeParse(result).data ?? {}
  return edit && editDiff(edit, type === 'create' ? null : (originalFile ?? undefined))
}

/** The echo of a message, a hook's feedback, or the results of tool calls. */
export function readUser(state: ClaudeState, raw: unknown, wire: Wire): void {
  const { message, uuid, isReplay, tool_use_result, parent_tool_use_id } = line.parse(raw)
  if (state.turn?.spoke && !parent_tool_use_id) {
    state.turn.spoke = false
    // The model had stopped, and something other than a tool's result, such as a Stop hook, sends it on.
    if (!message.content.some(({ type }) => type === 'tool_result')) wire.emit({ type: 'reply.ended' })
  }
  if (isReplay) {
    takeMessage(state, uuid, wire)
    if (state.turn) confirmSaved(state, wire)
  }
  for (const { type, tool_use_id: id = '', is_error: failed, content: result } of message.content) {
    const tool = state.tools[id]
    if (type !== 'tool_result' || !tool) continue
    delete state.tools[id]
    const texts = content.safeParse(result).data?.flatMap(({ text }) => text ?? []) ?? []
    const output = texts.join('\n')
    const diff = tool.diff && (writtenDiff(tool_use_result) ?? tool.diff)
    wire.emit({ type: 'tool.ended', id, output, ...(failed && { failed }), ...(diff && { diff }) })
    askCost(wire)
    if (!failed) readWakeTool(state, tool, tool_use_result, wire)
  }
}
