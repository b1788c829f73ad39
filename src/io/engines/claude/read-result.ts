import { z } from 'zod'
import type { EngineEvent, Failure } from '../../../actors/contract/engine.js'
import type { Wire } from '../process/translator.js'
import { namedResetAt } from '../reset-time.js'
import { earlyEnd, unknownEnding } from '../setbacks.js'
import { classifyFailure } from './classify-failure.js'
import type { ClaudeState } from './claude-state.js'
import { settleCost } from './follow-cost.js'
import { confirmSaved } from './follow-turn.js'
import { passWakes } from './follow-wakes.js'

/** The CLI begins a turn that it owes within milliseconds. This allows for a very busy machine. */
const NEXT_TURN_MS = 5000

/** Every `terminal_reason`, as it finishes "Claude Code …". Null if the turn did not stop short. */
export const ENDINGS: Record<string, string | null> = {
  completed: null,
  aborted_streaming: null,
  aborted_tools: null,
  hook_stopped: 'was stopped by a hook',
  stop_hook_prevented: 'was stopped by a Stop hook',
  blocking_limit: 'has filled its context',
  rapid_refill_breaker: 'filled its context again right after compacting it',
  prompt_too_long: 'was given more than its model can read',
  image_error: 'could not use an image',
  model_error: 'met an error of its model',
  api_error: 'met an error of its API',
  malformed_tool_use_exhausted: 'gave up on tool calls that its model got wrong',
  tool_deferred: 'had a tool call put off by a hook',
  tool_deferred_unavailable: 'no longer has a tool whose call was put off',
  max_turns: 'reached its limit of steps',
  budget_exhausted: 'spent its budget',
  five_hour_line_reached: 'reached the line set for its five-hour limit',
  structured_output_retry_exhausted: 'gave up on its structured output',
  background_requested: 'moved its turn to the background',
  conversation_ended: 'ended the conversation',
  turn_setup_failed: 'could not set up its turn',
}

/** The model's own reasons for stopping that leave a whole reply. The CLI calls a turn completed after any other too. */
const WHOLE_REPLY = ['end_turn', 'stop_sequence', 'tool_use']

const count = z.number().default(0)
const modelUsage = z.object({
  costUSD: count,
  inputTokens: count,
  outputTokens: count,
  cacheReadInputTokens: count,
  cacheCreationInputTokens: count,
})
// A result that did not parse would leave its turn open for ever, so every field may be of any shape.
const maybe = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
  schema.optional().catch(undefined)
const resultSchema = z.object({
  subtype: maybe(z.string()),
  is_error: maybe(z.boolean()),
  result: maybe(z.string()),
  errors: maybe(z.array(z.string())),
  num_turns: maybe(z.number()),
  origin: maybe(z.object({ kind: z.string() })),
  terminal_reason: maybe(z.string()),
  stop_reason: maybe(z.string()),
  prompt_ending: maybe(z.object({ kind: z.string() })),
  local_command: maybe(z.string()),
  api_error_status: maybe(z.number()),
  total_cost_usd: maybe(z.number()),
  model_usage_since_last_result: maybe(z.record(z.string(), modelUsage)),
})
type Result = z.infer<typeof resultSchema>

export function readResult(state: ClaudeState, message: unknown, wire: Wire): void {
  const result = resultSchema.parse(message)
  if (!state.ready) return wire.abort(startFailure(state, result, wire))
  reportUsage(state, result, wire)
  state.filingOldJobs = undefined
  const { turn } = state
  if (!turn && !result.is_error) return
  // Of several notices that the CLI reads together, all but the last get a result with no call of the model.
  if (result.origin?.kind === 'task-notification' && result.num_turns === 0 && !result.is_error) {
    state.dueAt.emptyTurn = wire.now + NEXT_TURN_MS
    return
  }
  const interrupted = result.terminal_reason?.startsWith('aborted') || (result.is_error && turn?.cancelled)
  const failure = turn?.failure ?? (result.is_error && !interrupted ? failureOf(state, result, wire) : undefined)
  closeTurn(state, wire)
  if (!failure) wire.emit(...(interrupted ? [{ type: 'turn.ended', interrupted } as const] : endOf(result, turn)))
  // Only a new process is sure to read a new login.
  else if (failure.kind === 'auth' && Object.keys(state.jobs).length === 0) wire.abort(failure)
  else wire.emit({ type: 'failed', failure })
}

/** The CLI calls a turn a success also when a hook stopped it. */
function endOf(result: Result, turn: ClaudeState['turn']): EngineEvent[] {
  const {
    terminal_reason: reason = 'completed',
    subtype = 'success',
    stop_reason: modelsReason = 'end_turn',
    prompt_ending,
    local_command,
    result: text = '',
  } = result
  if (prompt_ending)
    return earlyEnd(`Claude Code did not take the message (${prompt_ending.kind}): ${turn?.hookReason ?? text}`)
  const how = Object.hasOwn(ENDINGS, reason) ? ENDINGS[reason] : undefined
  if (how) return earlyEnd([`Claude Code ${how}`, turn?.hookReason].filter(Boolean).join(': '), text)
  if (how === undefined || subtype !== 'success')
    return earlyEnd(unknownEnding('Claude Code', how === undefined ? reason : subtype), text)
  if (!WHOLE_REPLY.includes(modelsReason)) return earlyEnd(`Claude Code's model stopped with "${modelsReason}"`, text)
  if (turn?.compacted) return [{ type: 'turn.ended', text: 'The conversation was compacted.' }]
  return [{ type: 'turn.ended', text: text || (local_command ? `Claude Code ran /${local_command}.` : '') }]
}

export function closeTurn(state: ClaudeState, wire: Wire): void {
  confirmSaved(state, wire)
  passWakes(state, wire)
  state.turn = undefined
  state.dueAt.emptyTurn = undefined
  for (const [id, { subAgent }] of Object.entries(state.tools)) {
    // A sub-agent in the background goes on after the turn.
    if (subAgent && Object.keys(state.jobs).length > 0) continue
    delete state.tools[id]
    wire.emit({ type: 'tool.ended', id, failed: true })
  }
  if (Object.values(state.jobs).some(({ ended }) => ended)) state.dueAt.jobEnds = wire.now + NEXT_TURN_MS
}

function causeOf(result: Result): string {
  return result.result || result.errors?.join('; ') || result.terminal_reason || result.subtype || 'no cause given'
}

function failureOf(state: ClaudeState, result: Result, { now, launch }: Wire): Failure {
  const { turn, limitResetAt = 0 } = state
  const text = causeOf(result)
  const failure = classifyFailure({ word: turn?.apiError, status: result.api_error_status, text })
  if (failure.kind !== 'rate_limit') return failure
  const resetAt = limitResetAt > now ? limitResetAt : namedResetAt(text, now, launch.env.TZ)
  return { ...failure, ...(resetAt !== undefined && { resetAt }) }
}

function startFailure(state: ClaudeState, result: Result, wire: Wire): Failure {
  const { launch } = wire
  if (!launch.conversationId || !causeOf(result).includes('No conversation found'))
    return failureOf(state, result, wire)
  state.lostConversationId = launch.conversationId
  const cause = `Claude Code no longer has the conversation ${launch.conversationId}`
  return { kind: 'other', message: `${cause}; send a message to begin a new one in this session.` }
}

/** The running total is a last resort: a resume keeps it after a clean exit, and starts it again after a kill. */
function reportUsage(state: ClaudeState, result: Result, wire: Wire): void {
  const { total_cost_usd: total = state.totalCostUsd, model_usage_since_last_result: byModel } = result
  let costUsd = byModel ? 0 : total - (total >= state.totalCostUsd ? state.totalCostUsd : 0)
  let tokens = 0
  for (const used of Object.values(byModel ?? {})) {
    costUsd += used.costUSD
    tokens += used.inputTokens + used.outputTokens + used.cacheReadInputTokens + used.cacheCreationInputTokens
  }
  state.totalCostUsd = total
  costUsd = settleCost(state, costUsd)
  if (costUsd > 0 || tokens > 0) wire.emit({ type: 'usage', costUsd, tokens })
}
