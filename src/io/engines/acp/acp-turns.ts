import type { StopReason } from '@agentclientprotocol/sdk'
import { z } from 'zod'
import type { EngineEvent, Failure } from '../../../actors/contract/engine.js'
import { earlyEnd, type TurnEnd, unknownEnding } from '../setbacks.js'
import { readFailure } from './acp-failures.js'
import { confirm, confirmOffered, keepIfForgotten, requeue, sendQueued } from './acp-prompts.js'
import type { AcpState } from './acp-state.js'
import type { Link } from './dialect.js'
import { type Envelope, lenient } from './rpc.js'

/** How long an agent that spoke with no prompt must be silent before what it said is judged. */
const QUIET_MS = 2000

/** Every stop reason, as it finishes "The agent …". Null if the turn did not stop short. */
const ENDINGS = {
  end_turn: null,
  max_tokens: 'reached its limit of tokens',
  max_turn_requests: 'reached its limit of steps for one turn, or found itself in a loop',
  refusal: 'refused to go on',
  cancelled: 'cancelled its own work',
} satisfies Record<StopReason, string | null>

/** Stands for the prompt of a turn that the agent began by itself, and whose end it will report. */
const OWN_TURN = -1

const responseSchema = z.object({
  stopReason: lenient(z.string()),
  usage: lenient(z.object({ totalTokens: z.number().nonnegative() })),
})

/** Call before reporting anything that the model did. */
export function noteOutput(link: Link): void {
  const { state, wire } = link
  state.errorText = undefined
  if (state.prompts.length === 0 && state.lingering !== undefined) {
    openOwnTurn(link, state.lingering)
    state.lingering = undefined
  }
  if (state.prompts.length > 0) {
    confirmOffered(link)
    state.denied = false
    return
  }
  if (state.quietAt === null) wire.emit({ type: 'turn.started' })
  state.quietAt = wire.now + QUIET_MS
}

/** A turn that no message of Bide's began, and that lasts until the response with this id. */
export function openOwnTurn({ state, wire }: Link, rpcId = OWN_TURN): void {
  if (state.prompts.some((prompt) => prompt.rpcId === rpcId)) return
  if (state.prompts.length === 0 && state.quietAt === null) wire.emit({ type: 'turn.started' })
  state.quietAt = null
  state.prompted = true
  state.prompts.push({ rpcId, messageId: '', text: '', stage: 'read', joined: false, instructs: false })
}

/** A message of Bide's that crosses such a turn cancels it, which is no setback. */
export function endOwnTurn(link: Link, reason = 'end_turn'): void {
  readPromptResponse(link, { id: OWN_TURN, result: { stopReason: reason === 'cancelled' ? 'end_turn' : reason } })
}

/** The model has stopped with no tool call, so what it wrote is a whole reply, whatever follows in this turn. */
export function endReply(link: Link): void {
  const { state, wire } = link
  if (state.text.trim() === '' || state.text.endsWith('\n\n')) return
  showText(link)
  wire.emit({ type: 'reply.ended' })
  state.text += '\n\n'
}

/** The agent has written nothing more for a while. If only a job keeps its prompt open, its turn is over. */
export function notePause(link: Link): void {
  const { state } = link
  showText(link)
  const [prompt, ...others] = state.prompts
  const isBusy = others.length > 0 || state.tools.length > 0 || state.requests.length > 0 || state.cancelled
  if (!prompt || !state.hasJob || isBusy) return
  state.lingering = prompt.rpcId
  state.prompts = []
  endTurn(link, ...explainStop(link, 'end_turn'))
}

/** Reports the chunks so far as one message. */
export function flushText(link: Link): void {
  showText(link)
  link.state.text = ''
}

/** Keeps the chunks, so that a message that goes on after a pause is still judged whole. */
function showText({ state, wire }: Link): void {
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
  if (!prompt) {
    const wasLingering = state.lingering !== undefined && String(state.lingering) === String(id)
    if (wasLingering) state.lingering = undefined
    return wasLingering
  }
  state.prompts = state.prompts.filter((other) => other !== prompt)
  const failure = error && !state.cancelled ? readFailure(link, error) : undefined
  if (prompt.stage !== 'read') settleUnread(link, prompt, failure)
  if (state.prompts.length > 0) return true

  const { stopReason = 'end_turn', usage } = responseSchema.safeParse(result).data ?? {}
  if (stopReason === 'end_turn') state.hasJob = undefined
  if (usage?.totalTokens) {
    const tokens = usage.totalTokens - (state.tokens ?? 0)
    if (tokens > 0) wire.emit({ type: 'usage', tokens })
    if (link.dialect.tokensAreTotal) state.tokens = usage.totalTokens
    if (state.costUsd === 0) declareCost(link, false)
  }
  // Agents answer a cancel with any stop reason, or with an error.
  if (state.cancelled) endTurn(link, { type: 'turn.ended', interrupted: true })
  else if (failure) endTurn(link, { type: 'failed', failure })
  else endTurn(link, ...explainStop(link, stopReason))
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

export function endTurn(link: Link, ...events: [...EngineEvent[], TurnEnd]): void {
  const { state, wire } = link
  flushText(link)
  const broken = events.some((end) => end.type === 'failed' || (end.type === 'turn.ended' && end.interrupted))
  for (const { id } of state.requests.splice(0)) wire.emit({ type: 'request.closed', id })
  for (const { id } of state.tools.splice(0)) wire.emit({ type: 'tool.ended', id, ...(broken && { failed: true }) })
  wire.emit(...events)
  state.errorText = state.goalFellShort = state.model = undefined
  state.cancelled = state.denied = false
  state.quietAt = state.textId = null
  if (state.queue.length > 0) wire.emit({ type: 'turn.started' })
  sendQueued(link)
}

function explainStop(link: Link, stopReason: string): [...EngineEvent[], TurnEnd] {
  const { state, dialect } = link
  if (state.errorText) return [{ type: 'failed', failure: readFailure(link, { message: state.errorText }) }]
  if (state.goalFellShort) return earlyEnd([state.goalFellShort, state.text].filter(Boolean).join(': '), state.text)
  const how = Object.entries(ENDINGS).find(([name]) => name === stopReason)?.[1]
  if (how === null && state.model === 'unheard' && (state.text || dialect.usageMarks === 'end'))
    return earlyEnd(
      `${dialect.title} got no answer from its model: ${state.text || 'a hook or a safety filter can do that'}`,
    )
  // Some agents end a turn in this way when the user has denied a call.
  if (how === null || (stopReason === 'cancelled' && state.denied)) return [{ type: 'turn.ended' }]
  const cause = how ? `${dialect.title} ${how}, and ended its turn early` : unknownEnding(dialect.title, stopReason)
  return earlyEnd(cause, state.text)
}
