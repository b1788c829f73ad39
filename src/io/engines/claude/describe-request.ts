import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import type { Json, Question, Request } from '../../../actors/contract/engine.js'
import { editDiff, editIn, fileBefore, isPartOfEdit } from '../edit-diff.js'
import { formSchema, questionsOfForm } from '../mcp-form.js'

const MAX_SUMMARY_CHARS = 200
/** The inputs that say most about a call, best first. */
const TELLING_INPUTS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'reason']

export function summarizeTool(name: string, input: Record<string, unknown>): string {
  const telling = [...TELLING_INPUTS.map((key) => input[key]), ...Object.values(input)]
  const text = telling.find((value): value is string => typeof value === 'string' && value !== '') ?? name
  return text.length > MAX_SUMMARY_CHARS ? `${text.slice(0, MAX_SUMMARY_CHARS - 1)}…` : text
}

export const EDIT_TOOLS = ['Edit', 'Write']
export const ELICITATION = 'elicitation'
/** A whole file can be one input. The request's `input` has all of it. */
const MAX_DETAIL_CHARS = 4000

/** Any other `decision_reason` says little more than that the call needs a permission. */
const TELLING_REASONS = ['hook', 'safetyCheck', 'classifier']

const toolUse = z.object({
  subtype: z.literal('can_use_tool'),
  tool_name: z.string(),
  input: z.record(z.string(), z.json()),
  requires_user_interaction: z.boolean().optional(),
  decision_reason: z.string().optional().catch(undefined),
  decision_reason_type: z.string().optional().catch(undefined),
  classifier_approvable: z.boolean().optional().catch(undefined),
  default_to_no: z.boolean().optional().catch(undefined),
  auto_mode_unchecked: z.boolean().optional().catch(undefined),
})
const asked = z.array(
  z.object({
    question: z.string(),
    multiSelect: z.boolean().optional(),
    options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
  }),
)
const elicitation = z.object({
  subtype: z.literal(ELICITATION),
  mcp_server_name: z.string(),
  message: z.string(),
  url: z.string().optional(),
  requested_schema: formSchema.optional().catch(undefined),
})

/** What a `control_request` asks of a person, or undefined if it is not for a person. */
export function describeRequest(id: string, raw: unknown): Request | undefined {
  const form = elicitation.safeParse(raw).data
  if (form) return describeForm(id, form)
  const use = toolUse.safeParse(raw).data
  if (!use) return undefined
  const { tool_name: tool, input } = use
  const questions = tool === 'AskUserQuestion' ? asked.safeParse(input.questions).data?.map(questionOf) : undefined
  if (questions?.length) {
    return { id, tool, input, kind: 'question', text: questions.map(({ text }) => text).join('\n'), questions }
  }
  if (tool === 'ExitPlanMode') {
    const text = typeof input.plan === 'string' ? input.plan : 'The agent asks to leave plan mode and begin the work.'
    return { id, tool, input, kind: 'plan', text }
  }
  // Like a plan, whatever else the CLI keeps for a person is approved or denied, and never by a policy.
  const kind = use.requires_user_interaction ? 'plan' : 'permission'
  const isFlagged = use.classifier_approvable === false || use.default_to_no || use.auto_mode_unchecked
  const text = wordsFor(tool, input)
  const reason = stripVTControlCharacters(use.decision_reason ?? 'Claude Code wants a person to judge this.')
  if (isFlagged) return { id, tool, input, kind, warning: reason, text: `${text}\n\nWarning: ${reason}` }
  const hasReason = use.decision_reason && TELLING_REASONS.includes(use.decision_reason_type ?? '')
  if (hasReason) return { id, tool, input, kind, text: `${text}\n\nReason: ${reason}` }
  return { id, tool, input, kind, text, asksFor: askedBy(use) }
}

/** A rule for a tool would allow too much if that tool runs commands, or reaches out of the session's folder. */
function askedBy({ tool_name: tool, input, decision_reason_type: why }: z.infer<typeof toolUse>): Request['asksFor'] {
  const { command, dangerouslyDisableSandbox } = input
  if (tool === 'Bash') return typeof command === 'string' && !dangerouslyDisableSandbox ? { command } : undefined
  return command === undefined && why !== 'workingDir' ? { tool } : undefined
}

function questionOf({ question, options, multiSelect }: z.infer<typeof asked>[number]): Question {
  return { id: question, text: question, choices: options, ...(multiSelect && { multiple: true }) }
}

function wordsFor(tool: string, input: Record<string, Json>): string {
  if (tool === 'Bash' && typeof input.command === 'string') {
    return input.dangerouslyDisableSandbox === true ? `Outside the sandbox: ${input.command}` : input.command
  }
  const summary = summarizeTool(tool, input)
  const edit = EDIT_TOOLS.includes(tool) ? editIn(input) : undefined
  const details = Object.entries(input)
    .filter(([key, value]) => value !== summary && !(edit && isPartOfEdit(key)))
    .map(([key, value]) => `${key}: ${shorten(typeof value === 'string' ? value : JSON.stringify(value))}`)
  if (edit) details.push(editDiff(edit, fileBefore(edit.path)))
  return [summary === tool ? tool : `${tool} ${summary}`, ...details].join('\n')
}

function shorten(text: string): string {
  const more = text.length - MAX_DETAIL_CHARS
  return more > 0 ? `${text.slice(0, MAX_DETAIL_CHARS)}… (${more} more characters)` : text
}

/** One of the user's MCP servers asks for input, or for a visit to a page. */
function describeForm(id: string, form: z.infer<typeof elicitation>): Request {
  const text = [`${form.mcp_server_name}: ${form.message}`, form.url].filter(Boolean).join('\n')
  const schema = form.requested_schema
  const questions = schema ? questionsOfForm(text, schema) : []
  if (questions.length === 0) return { id, tool: ELICITATION, kind: 'plan', text }
  return { id, tool: ELICITATION, input: z.json().parse(schema), kind: 'question', text, questions }
}
