import { createHash } from 'node:crypto'
import type { ContentBlock } from '@agentclientprotocol/sdk'
import type { AcpState } from './acp-state.js'
import type { Link } from './dialect.js'
import { callAgent } from './rpc.js'

/** An agent reads all of such a prompt as the arguments of one of its own commands. */
const SLASH_COMMAND = /^\s*\/[\w:-]+(\s|$)/

/** Writes the messages that the agent can take now. On most agents a second prompt cancels the turn, or is refused. */
export function sendQueued(link: Link): void {
  const { state } = link
  for (;;) {
    const joins = state.prompts.length > 0
    if (joins && !mayJoin(link)) return
    const message = state.queue.shift()
    if (!message) return
    const instructs = !joins && needsInstructions(link) && !SLASH_COMMAND.test(message.text)
    const prompt: ContentBlock[] = [{ type: 'text', text: message.text }]
    // They come second, for an agent that reads only the first block.
    if (instructs) prompt.push({ type: 'text', text: framed(link.wire.launch.instructions) })
    const rpcId = callAgent(link, 'session/prompt', { sessionId: state.sessionId, prompt })
    const progress = joins ? ({ stage: 'joining', text: message.text } as const) : ({ stage: 'offered' } as const)
    state.prompts.push({ rpcId, messageId: message.id, instructs, ...progress })
    state.prompted = true
    state.quietAt = null
  }
}

/** Puts a message back in the order in which it was sent. */
export function requeue({ state }: Link, message: Required<AcpState['queue'][number]>): void {
  const earlier = state.queue.filter(({ sentAs = Infinity }) => sentAs < message.sentAs)
  state.queue.splice(earlier.length, 0, message)
}

/** The agent is about to call its model again, with all that it has been sent. */
export function offerJoined({ state }: Link): void {
  for (const prompt of state.prompts) if (prompt.stage === 'joining') prompt.stage = 'offered'
}

/** The protocol has no receipt, so the model's first output after it was offered a message stands for one. */
export function confirmOffered(link: Link): void {
  for (const prompt of link.state.prompts) if (prompt.stage === 'offered') confirm(link, prompt)
}

export function confirm({ state, wire, dialect }: Link, prompt: AcpState['prompts'][number]): void {
  prompt.stage = 'read'
  prompt.text = undefined
  if (prompt.instructs) state.instructed = digest(wire.launch.instructions)
  wire.emit({ type: 'message.read', id: prompt.messageId })
  if (!state.inspected) dialect.inspect?.(wire)
  state.inspected = true
}

/** Only during a tool call is it certain that the next step, and no earlier one, reads the message. */
function mayJoin({ state, dialect }: Link): boolean {
  return dialect.capabilities.inputDuringTurn && state.tools.length > 0 && !state.cancelled && !state.denied
}

function needsInstructions({ state, wire, dialect }: Link): boolean {
  const { instructions, toolServer } = wire.launch
  if (instructions === '' || state.offers.systemPrompt) return false
  if (toolServer && dialect.hasServerInstructions?.(wire)) return false
  return state.instructed !== digest(instructions)
}

function framed(instructions: string): string {
  return `\n\n<standing_instructions from="Bide, which supervises this session">\n${instructions}\n</standing_instructions>`
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64url')
}
