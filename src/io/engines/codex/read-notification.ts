import { z } from 'zod'
import { followGoal, goalSchema } from '../goal.js'
import type { Wire } from '../process/translator.js'
import { ask, asyncQuestions } from './async-questions.js'
import { readFailure, turnError } from './codex-failures.js'
import type { CodexState } from './codex-state.js'
import { endCall, leaveCommands, startCall } from './codex-tool-calls.js'
import { endTurn, readHook, startTurn } from './codex-turns.js'
import { type Item, itemSchema } from './describe-item.js'

const MAX_NOTICE_CHARS = 2000
/** One refusal may be a token that is being renewed. Codex itself would try five times. */
const MAX_AUTH_RETRIES = 2

const names = (list: string): string[] => list.trim().split(/\s+/)

export const SIGNS_OF_LIFE = names(`
  item/agentMessage/delta item/plan/delta item/reasoning/summaryTextDelta item/reasoning/summaryPartAdded
  item/reasoning/textDelta item/commandExecution/outputDelta item/commandExecution/terminalInteraction
  item/fileChange/outputDelta item/fileChange/patchUpdated item/mcpToolCall/progress item/autoApprovalReview/started
  item/autoApprovalReview/completed turn/plan/updated`)

/** Known, and of no use to a supervisor. */
export const PASSED_OVER = [
  // What an editor shows of its threads and its account.
  `thread/started thread/status/changed thread/readState/changed thread/archived thread/deleted thread/unarchived
  thread/closed thread/reverted thread/name/updated thread/section/changed thread/attachment/updated
  thread/prediction/updated thread/queue/changed thread/project/updated thread/settings/updated
  thread/environment/connected thread/environment/disconnected project/changed skills/changed app/list/updated
  account/updated account/gatewayOAuth/changed account/login/completed remoteControl/status/changed deprecationNotice`,
  // Steps of a turn, whose outcome comes as an item, a request or the turn's end.
  `hook/started turn/diff/updated turn/moderationMetadata thread/compacted autoApprovalReview/strictReviewRequired
  model/rerouted model/verification model/safetyBuffering/updated modelProvider/authRecoveryStarted
  modelProvider/authRecoveryCompleted rawResponse/completed rawResponseItem/completed`,
  // They follow calls that Bide never makes.
  `command/exec/outputDelta process/outputDelta process/exited fs/changed thread/search/partial thread/sample/textDelta
  fuzzyFileSearch/sessionUpdated fuzzyFileSearch/sessionCompleted mcpServer/oauthLogin/completed
  mcpServer/event/stream/notification externalAgentConfig/import/progress externalAgentConfig/import/completed
  thread/realtime/started thread/realtime/itemAdded thread/realtime/item/started thread/realtime/item/transcript/delta
  thread/realtime/item/completed thread/realtime/transcript/delta thread/realtime/transcript/done
  thread/realtime/outputAudio/delta thread/realtime/sdp thread/realtime/error thread/realtime/closed
  windows/worldWritableWarning windowsSandbox/setupCompleted`,
].flatMap(names)

/** Any other item but a message is shown as a tool call, under its own name. */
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
const goalParams = z.object({ threadId: z.string(), goal: goalSchema.optional() })
const errorParams = z.object({ threadId: z.string(), willRetry: z.boolean(), error: turnError })
const resolvedParams = z.object({ requestId: z.union([z.string(), z.number()]) })
const warningParams = z.object({ message: z.string() })
const configWarningParams = z.object({ summary: z.string(), details: z.string().nullish() })
const serverParams = z.object({ name: z.string(), status: z.string(), error: z.string().nullish() })

export const READERS: Record<string, (state: CodexState, params: unknown, wire: Wire) => void> = {
  'turn/started': startTurn,
  'turn/completed': endTurn,
  'hook/completed': readHook,
  'thread/goal/updated': readGoal,
  'thread/goal/cleared': readGoal,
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
  if (Object.hasOwn(READERS, method)) READERS[method]?.(state, params, wire)
  else if (SIGNS_OF_LIFE.includes(method)) wire.emit({ type: 'activity' })
  else return PASSED_OVER.includes(method)
  return true
}

function readGoal(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, goal } = goalParams.parse(params)
  // A resumed thread may tell of its goal before it says which thread it is.
  if (threadId === (state.threadId ?? wire.launch.conversationId)) followGoal(state, goal, wire)
}

function startItem(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, item } = itemParams.parse(params)
  if (item.type === 'userMessage') {
    if (threadId === state.threadId) confirmMessage(state, threadId, item, wire)
    return
  }
  state.retries = 0
  if (threadId === state.threadId) state.hookStop = undefined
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
  if (item.type === 'plan') state.plan = text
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
