import type { EngineEvent, Request } from '../../actors/contract/engine.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import { digestOf } from '../../io/digest.js'
import { EDIT_TOOLS } from '../../io/engines/claude/describe-request.js'
import { editDiff, editIn } from '../../io/engines/edit-diff.js'
import type { Hook } from './hook-request.js'

const MAX_SUMMARY_CHARS = 2000
const REMEMBERED_CALLS = 16
const ASKS_AND_WAITS = /^(AskUserQuestion|(message_user\W*)?request_user_input)$/
const ASKS_AND_GOES_ON = /^(request_user_input|send_message_to_user)_async$/

/** A request's id begins with whose it is, so that it can be closed when that agent's turn ends. */
export const OWNER = { main: 'main:', user: 'user:', agent: (id: string) => `agent-${id}:` }

/** A request that was seen on the screen, and that no hook has told of. */
export const UNHOOKED_REQUEST = `${OWNER.main}screen`

export function startTool(hook: Hook): EngineEvent[] {
  const { tool_use_id: id = '', tool_name: name = 'tool', tool_input: input, agent_id: agent } = hook
  const command = name === 'Bash' ? input?.command : undefined
  const started: EngineEvent = {
    type: 'tool.started',
    id,
    name,
    summary: questionsIn(hook).slice(0, MAX_SUMMARY_CHARS) || summaryOf(hook),
    command,
    subAgent: Boolean(agent),
  }
  const request = questionOf(hook)
  return request ? [started, { type: 'request.opened', request }] : [started]
}

export interface RecentCall {
  id: string
  requestId: string
  ended: boolean
}

export function recentCalls(calls: RecentCall[], hook: Hook): RecentCall[] {
  const { hook_event_name: event, tool_use_id: id = '' } = hook
  if (event === 'PreToolUse')
    return [...calls, { id, requestId: requestIdOf(hook), ended: false }].slice(-REMEMBERED_CALLS)
  return event.startsWith('PostToolUse')
    ? calls.map((call) => (call.id === id ? { ...call, ended: true } : call))
    : calls
}

/** Claude Code runs a permission's hook beside its dialog, so after a quick answer it can come when the call is over. */
export function isAnswered(hook: Hook, calls: RecentCall[]): boolean {
  const asked = requestIdOf(hook)
  const alike = calls.filter(({ requestId }) => requestId === asked)
  return alike.length > 0 && alike.every(({ ended }) => ended)
}

export function askPermission(hook: Hook): EngineEvent[] {
  const { tool_name: tool = 'tool' } = hook
  const text = [`${tool}: ${summaryOf(hook)}`, diffIn(hook)].filter(Boolean).join('\n')
  const permission = { id: requestIdOf(hook), kind: 'permission', tool, text } as const
  return [{ type: 'request.opened', request: questionOf(hook) ?? permission }]
}

/** No hook tells of the user's answer, so the end of the call is the first sign of it. */
export function endTool(hook: Hook, failed: boolean): EngineEvent[] {
  return [
    { type: 'request.closed', id: requestIdOf(hook) },
    { type: 'tool.ended', id: hook.tool_use_id ?? '', failed, diff: diffIn(hook) },
  ]
}

function diffIn({ tool_name: name = '', tool_input: input }: Hook): string | undefined {
  const edit = EDIT_TOOLS.includes(name) ? editIn(input) : undefined
  return edit && editDiff(edit)
}

/** A permission's hook does not name its call, so the two are tied by what they have in common. */
function requestIdOf(hook: Hook, owner = hook.agent_id ? OWNER.agent(hook.agent_id) : OWNER.main): string {
  const { tool_name: name = '' } = hook
  // The input of these two changes with the answer.
  const about = name === 'ExitPlanMode' ? '' : questionsIn(hook) || summaryOf(hook)
  return owner + digestOf(`${name}\n${about}`, 'base64url').slice(0, 12)
}

function questionOf(hook: Hook): Request | undefined {
  const { tool_name: tool = '', tool_input: input } = hook
  if (tool === 'ExitPlanMode')
    return { id: requestIdOf(hook), kind: 'plan', tool, text: input?.plan ?? 'A plan is ready.' }
  if (ASKS_AND_WAITS.test(tool)) return { id: requestIdOf(hook), kind: 'question', tool, text: questionsIn(hook) }
  if (!ASKS_AND_GOES_ON.test(tool)) return undefined
  const text = input?.message && classifyTurn(input.message).kind === 'question' ? input.message : questionsIn(hook)
  // It stays open after its call and its turn, until the user types.
  return text ? { id: requestIdOf(hook, OWNER.user), kind: 'question', tool, text } : undefined
}

function questionsIn({ tool_input: input }: Hook): string {
  const lines = (input?.questions ?? []).flatMap(({ question, title, options }) => [
    question ?? title,
    ...options.map(({ label }) => `- ${label}`),
  ])
  return lines.join('\n')
}

function summaryOf({ tool_input: input = {} }: Hook): string {
  const about = input.command ?? input['file_path'] ?? input['url'] ?? input['pattern'] ?? input
  return (typeof about === 'string' ? about : JSON.stringify(about)).slice(0, MAX_SUMMARY_CHARS)
}
