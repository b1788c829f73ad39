import { z } from 'zod'
import type { EngineEvent, Failure } from '../../../actors/contract/engine.js'
import { readFailure } from './acp-failures.js'
import { confirm, confirmOffered, keepIfForgotten, requeue, sendQueued } from './acp-prompts.js'
import type { AcpState } from './acp-state.js'
import type { Link } from './dialect.js'
import { type Envelope, lenient } from './rpc.js'

/** How long an agent that spoke with no prompt must be silent before what it said is judged. */
const QUIET_MS = 2000

const CUT_SHORT = new Map([
  ['max_tokens', 'reached its limit of tokens'],
  ['max_turn_requests', 'reached its limit of steps for one turn, or found itself in a loop'],
  ['refusal', 'refused to go on'],
])

const responseSchema = z.object({
  stopReason: lenient(z.string()),
  usage: lenient(z.object({ totalTokens: z.number().nonnegative() })),
})

/** Call before reporting anything that the model did. */
export function noteOutput(link: Link): void {
  const { state, wire } = link
  if (state.prompts.length > 0) {
    confirmOffered(link)
    state.denied = false
    return
  }
  if (state.quietAt === null) wire.emit({ type: 'turn.started' })
  state.quietAt = wire.now + QUIET_MS
}

/** Reports the chunks so far as one message. */
export function flushText(link: Link): void {
  showText(link)
  link.state.text = ''
}

/** Keeps the chunks, so that a message that goes on after a pause is still judged whole. */
export function showText({ state, wire }: Link): void {
  if (state.showAt !== null && state.text.trim() !== '') wire.emit({ type: 'text', text: state.text })
  state.showAt = null
}

export function endIfQuiet(link: Link): void {
  const { state, wire } = link
  if (state.tools.length > 0 || state.requests.length > 0) state.quietAt = wire.now + QUIET_MS
  else endTurn(link, { type: 'turn.ended' })
}

/** False if it answers no prompt. */
export function readPromptResponse(link: Link, { id, result, error }: Envelope): boolean {
  const { state, wire } = link
  const prompt = state.prompts.find(({ rpcId }) => String(rpcId) === String(id))
  if (!prompt) return false
  state.prompts = state.prompts.filter((other) => other !== prompt)
  const failure = error && !state.cancelled ? readFailure(link, error) : undefined
  if (prompt.stage !== 'read') settleUnread(link, prompt, failure)
  if (state.prompts.length > 0) return true

  const { stopReason = 'end_turn', usage } = responseSchema.safeParse(result).data ?? {}
  if (usage?.totalTokens) {
    wire.emit({ type: 'usage', tokens: usage.totalTokens })
    if (state.costUsd === 0) declareCost(link, false)
  }
  // Agents answer a cancel with any stop reason, or with an error.
  if (state.cancelled) endTurn(link, { type: 'turn.ended', interrupted: true })
  else if (failure) endTurn(link, { type: 'failed', failure })
  else endTurn(link, explainStop(link, stopReason))
  return true
}

/** A prompt was answered, and its model has shown no sign of it. */
function settleUnread(link: Link, prompt: AcpState['prompts'][number], failure: Failure | undefined): void {
  const { messageId: id, text, images, rpcId } = prompt
  // OpenCode answers a prompt that joined a turn even if the turn ended before the model saw it.
  if (prompt.joined) return requeue(link, { id, text, images, sentAs: rpcId })
  if (!failure) return confirm(link, { ...prompt, instructs: prompt.instructs && !link.state.cancelled })
  link.wire.emit({ type: 'message.read', id })
  keepIfForgotten(link, text, failure)
}

export function declareCost({ state, wire }: Link, cost: boolean): void {
  if (state.reportsCost !== cost) wire.emit({ type: 'ready', capabilities: { cost } })
  state.reportsCost = cost
}

export function endTurn(link: Link, end: Extract<EngineEvent, { type: 'turn.ended' | 'failed' }>): void {
  const { state, wire } = link
  flushText(link)
  const broken = end.type === 'failed' || end.interrupted === true
  for (const { id } of state.requests.splice(0)) wire.emit({ type: 'request.closed', id })
  for (const { id } of state.tools.splice(0)) wire.emit({ type: 'tool.ended', id, ...(broken && { failed: true }) })
  wire.emit(end)
  state.cancelled = state.denied = false
  state.quietAt = state.textId = null
  if (state.queue.length > 0) wire.emit({ type: 'turn.started' })
  sendQueued(link)
}

function explainStop({ state, wire, dialect }: Link, stopReason: string): Parameters<typeof endTurn>[1] {
  const how = CUT_SHORT.get(stopReason)
  if (how === undefined) return { type: 'turn.ended' }
  const message = `${dialect.title} ${how}, and ended its turn early. Send a message to go on.`
  if (state.text.trim() === '') return { type: 'failed', failure: { kind: 'other', message } }
  wire.emit({ type: 'notice', text: message })
  return { type: 'turn.ended' }
}
