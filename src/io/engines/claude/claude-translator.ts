import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { z } from 'zod'
import type { Answer, EngineLaunch, Request } from '../../../actors/contract/engine.js'
import { base64Of } from '../../pictures.js'
import { contentOfForm, formSchema } from '../mcp-form.js'
import type { Translator } from '../process/translator.js'
import { type ClaudeState, claudeStateSchema } from './claude-state.js'
import { ELICITATION } from './describe-request.js'
import { reportEndedJobs } from './follow-jobs.js'
import { confirmSaved, takeMessage } from './follow-turn.js'
import {
  cancelTurn,
  HANDSHAKE_ID,
  readControlCancel,
  readControlRequest,
  readControlResponse,
  readFlag,
  withdrawMessage,
} from './read-control.js'
import { readAssistant, readUser } from './read-messages.js'
import { closeTurn, readResult } from './read-result.js'
import { activity, ignore, type Reader, SYSTEM_READERS } from './read-system.js'

/** What the handshake appends to the system prompt takes the place of the user's flags, so it must carry their text. */
function standingInstructions(launch: EngineLaunch): string {
  const file = readFlag(launch, '--append-system-prompt-file')
  const parts = [file && readOrNothing(resolve(launch.cwd, file)), readFlag(launch, '--append-system-prompt')]
  return [...parts, launch.instructions].filter(Boolean).join('\n\n')
}

function readOrNothing(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    // The CLI is given the same flag, and exits with the cause.
    return ''
  }
}

/** The body of a `control_response`. It allows one call, and never adds a rule to the user's settings. */
function encodeAnswer(request: Request, answer: Answer): object {
  if (request.tool === ELICITATION) {
    const form = formSchema.parse(request.input ?? {})
    return answer.allowed ? { action: 'accept', content: contentOfForm(form, answer) } : { action: 'decline' }
  }
  if (!answer.allowed) return { behavior: 'deny', message: answer.text || 'The user did not allow this.' }
  const given = request.questions?.map(({ id }) => [id, answer.answers?.[id] ?? answer.text ?? ''] as const) ?? []
  const input = typeof request.input === 'object' ? request.input : {}
  return {
    behavior: 'allow',
    updatedInput: { ...input, ...(given.length > 0 && { answers: Object.fromEntries(given) }) },
  }
}

const lifecycle = z.object({ command_uuid: z.string(), state: z.string() })
const limit = z.object({ status: z.string(), resetsAt: z.number().optional() })

const readLifecycle: Reader = (state, message, wire) => {
  const { command_uuid: uuid, state: step } = lifecycle.parse(message)
  if (step === 'started') takeMessage(state, uuid, wire)
}

const readLimit: Reader = (state, message) => {
  const { status, resetsAt } = limit.parse(message.rate_limit_info)
  state.limitResetAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined
}

/** By a line's `type`. */
export const READERS = new Map<unknown, Reader>([
  ['assistant', readAssistant],
  ['user', readUser],
  ['result', readResult],
  ['command_lifecycle', readLifecycle],
  ['control_request', readControlRequest],
  ['control_cancel_request', readControlCancel],
  ['control_response', readControlResponse],
  ['rate_limit_event', readLimit],
  ['stream_event', activity],
  // Heartbeats are the CLI's, not the agent's, and would hide a stalled turn.
  ['tool_progress', ignore],
  ['keep_alive', ignore],
  ['tool_use_summary', ignore],
  ['conversation_reset', ignore],
  ['prompt_suggestion', ignore],
  // A goal keeps its turn going, and a login that fails ends it.
  ['active_goal', ignore],
  ['auth_status', ignore],
])

/** Claude Code's streaming JSON protocol. */
export const claudeTranslator: Translator<ClaudeState> = {
  schema: claudeStateSchema,

  initial: ({ conversationId }, previous) => ({
    ready: false,
    conversationId,
    lostConversationId: previous?.lostConversationId,
    totalCostUsd: previous?.totalCostUsd ?? 0,
    sent: 0,
    unread: {},
    tools: {},
    jobs: {},
    foreground: {},
    wakes: {},
    requests: [],
    dueAt: {},
  }),

  open(_state, wire) {
    const appendSystemPrompt = standingInstructions(wire.launch) || undefined
    const request = { subtype: 'initialize', appendSystemPrompt }
    wire.write({ type: 'control_request', request_id: HANDSHAKE_ID, request })
  },

  isReady: ({ ready }) => ready,
  commands: ({ commands }) => commands,

  read(state, message, wire) {
    const reader = message.type === 'system' ? SYSTEM_READERS.get(message.subtype) : READERS.get(message.type)
    reader?.(state, message, wire)
    return reader !== undefined
  },

  send(state, { id, text, images }, wire) {
    if (Object.values(state.unread).some((message) => message.id === id)) return
    // A uuid that the conversation has seen starts no turn, even if it was never answered, so each send has a new one.
    const uuid = uuidOf(`${wire.runId}:${++state.sent}`)
    state.unread[uuid] = { id, taken: false }
    const pictures = images?.map((image) => ({
      type: 'image',
      source: { type: 'base64', media_type: image.mediaType, data: base64Of(image) },
    }))
    const content = pictures ? [...pictures, { type: 'text', text }] : text
    wire.write({ type: 'user', uuid, parent_tool_use_id: null, message: { role: 'user', content } })
  },

  answer(state, request, answer, wire) {
    if (!state.requests.includes(request.id)) return
    state.requests = state.requests.filter((id) => id !== request.id)
    const response = { subtype: 'success', request_id: request.id, response: encodeAnswer(request, answer) }
    wire.write({ type: 'control_response', response })
  },

  interrupt: cancelTurn,
  withdraw: withdrawMessage,
  isWithdrawing: ({ withdrawing }) => withdrawing !== undefined,

  dueAt({ dueAt }) {
    const times = Object.values(dueAt).filter((time) => time !== undefined)
    return times.length > 0 ? Math.min(...times) : undefined
  },

  tick(state, wire) {
    const { receipts = Infinity, jobEnds = Infinity, emptyTurn = Infinity } = state.dueAt
    if (receipts <= wire.now) confirmSaved(state, wire)
    if (jobEnds <= wire.now) reportEndedJobs(state, wire)
    if (emptyTurn > wire.now) return
    closeTurn(state, wire)
    wire.emit({ type: 'turn.ended', text: '' })
  },

  flush: reportEndedJobs,
}

function uuidOf(seed: string): string {
  const hex = createHash('sha256').update(seed).digest('hex')
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5')
}
