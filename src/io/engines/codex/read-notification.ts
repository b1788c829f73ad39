import { z } from 'zod'
import type { Wire } from '../process/translator.js'
import { ask, asyncQuestions } from './async-questions.js'
import { readFailure, turnError } from './codex-failures.js'
import type { CodexState } from './codex-state.js'
import { endCall, leaveCommands, startCall } from './codex-tool-calls.js'
import { endTurn, startTurn } from './codex-turns.js'
import { type Item, itemSchema } from './describe-item.js'

const MAX_NOTICE_CHARS = 2000
/** One refusal may be a token that is being renewed. Codex itself would try five times. */
const MAX_AUTH_RETRIES = 2

const ACTIVITY = /^(item\/|turn\/plan\/)/
/** Known, and of no use to a supervisor. */
const IGNORED =
  /^(thread|turn|hook|account|app|skills|project|remoteControl|mcpServer|model|modelProvider|autoApprovalReview)\/|^deprecationNotice$/
const NO_TOOL_CALL = /^(reasoning|hookPrompt|contextCompaction|subAgentActivity|functionCallOutput|\w+ReviewMode)$/

const itemParams = z.object({ threadId: z.string(), item: itemSchema })
const agentMessage = z.object({
  id: z.string(),
  text: z.string(),
  phase: z.string().nullish(),
  delivery: z.string().nullish(),
  questions: asyncQuestions.nullish(),
})
const tokens = z.object({ totalTokens: z.number() })
const usageParams = z.object({ threadId: z.string(), tokenUsage: z.object({ total: tokens, last: tokens }) })
const limitWindow = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish()
const limitParams = z.object({ rateLimits: z.object({ primary: limitWindow, secondary: limitWindow }) })
const errorParams = z.object({ threadId: z.string(), willRetry: z.boolean(), error: turnError })
const resolvedParams = z.object({ requestId: z.union([z.string(), z.number()]) })
const warningParams = z.object({ message: z.string() })
const configWarningParams = z.object({ summary: z.string(), details: z.string().nullish() })
const serverParams = z.object({ name: z.string(), status: z.string(), error: z.string().nullish() })

const readers: Record<string, (state: CodexState, params: unknown, wire: Wire) => void> = {
  'turn/started': startTurn,
  'turn/completed': endTurn,
  'item/started': startItem,
  'item/completed': completeItem,
  'thread/tokenUsage/updated': countTokens,
  error: noteRetry,
  warning: (state, params, wire) => warn(state, warningParams.parse(params).message, wire),
  guardianWarning: (state, params, wire) => warn(state, warningParams.parse(params).message, wire),
  configWarning(state, params, wire) {
    const { summary, details } = configWarningParams.parse(params)
    // Each process repeats these.
    if (!wire.launch.conversationId) warn(state, [summary, details].filter(Boolean).join(' '), wire)
  },
  'mcpServer/startupStatus/updated'(state, params, wire) {
    const { name, status, error } = serverParams.parse(params)
    if (status === 'failed') warn(state, error ?? `The MCP server ${name} did not start.`, wire)
  },
  'account/rateLimits/updated'(state, params) {
    const { primary, secondary } = limitParams.parse(params).rateLimits
    const resets = [primary, secondary].flatMap((limit) =>
      limit?.resetsAt && limit.usedPercent >= 100 ? limit.resetsAt : [],
    )
    state.limitResetAt = resets.length > 0 ? Math.max(...resets) * 1000 : null
  },
  'serverRequest/resolved'(state, params, wire) {
    const id = `${wire.runId}:${resolvedParams.parse(params).requestId}`
    if (id in state.requests) wire.emit({ type: 'request.closed', id })
    delete state.requests[id]
  },
}

/** False if the method is not known. */
export function readNotification(state: CodexState, method: string, params: unknown, wire: Wire): boolean {
  if (Object.hasOwn(readers, method)) readers[method]?.(state, params, wire)
  else if (ACTIVITY.test(method)) wire.emit({ type: 'activity' })
  else return IGNORED.test(method)
  return true
}

function startItem(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, item } = itemParams.parse(params)
  if (item.type === 'userMessage') {
    if (threadId === state.threadId) confirmMessage(state, threadId, item, wire)
    return
  }
  state.retries = 0
  if (isText(item) || NO_TOOL_CALL.test(item.type)) wire.emit({ type: 'activity' })
  else startCall(state, threadId, item, wire)
}

function confirmMessage(state: CodexState, threadId: string, item: Item, wire: Wire): void {
  if (!state.resumable) wire.emit({ type: 'ready', conversationId: threadId })
  state.resumable = true
  if (typeof item['clientId'] === 'string') wire.emit({ type: 'message.read', id: item['clientId'] })
}

function completeItem(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, item } = itemParams.parse(params)
  if (!isText(item)) return endCall(state, item, wire)
  const message = agentMessage.parse(item)
  const { text, phase, delivery } = message
  if (threadId !== state.threadId) return wire.emit({ type: 'text', text, subAgent: true })
  // A message that the agent sends in passing is marked as its final answer too.
  wire.emit({ type: 'text', text, ...(phase === 'final_answer' && delivery !== 'async' && { final: true }) })
  if (delivery === 'async' || message.questions) ask(state, message, wire)
}

function isText({ type }: Item): boolean {
  return type === 'agentMessage' || type === 'plan'
}

function countTokens(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, tokenUsage } = usageParams.parse(params)
  const isNew = state.tokenTotals[threadId] !== tokenUsage.total.totalTokens
  state.tokenTotals[threadId] = tokenUsage.total.totalTokens
  if (!state.turns[threadId]) return
  if (isNew) wire.emit({ type: 'usage', tokens: tokenUsage.last.totalTokens })
  // The count comes when all the calls of a step have returned.
  if (!state.cancelling) leaveCommands(state, threadId, wire)
}

/** A retry is no activity, so a turn whose model stays out of reach ends as a stall. */
function noteRetry(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, willRetry, error } = errorParams.parse(params)
  if (!willRetry || threadId !== state.threadId) return
  const failure = readFailure(error, state.limitResetAt, wire.now)
  state.retries++
  if (failure.kind !== 'auth') {
    const cause = (error.additionalDetails ?? error.message).slice(0, MAX_NOTICE_CHARS)
    if (state.retries === 1) wire.emit({ type: 'notice', text: `Codex is trying again after: ${cause}` })
    return
  }
  // The next process reads the login afresh. But this one's jobs would end with it.
  const isIdle = Object.keys(state.calls).length === 0 && Object.keys(state.turns).length === 1
  if (state.retries >= MAX_AUTH_RETRIES && isIdle) wire.abort(failure)
}

function warn(state: CodexState, warning: string, wire: Wire): void {
  const text = warning.slice(0, MAX_NOTICE_CHARS)
  if (text !== state.lastWarning) wire.emit({ type: 'notice', text })
  state.lastWarning = text
}
