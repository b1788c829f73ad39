import { createHash } from 'node:crypto'
import type { ContentBlock } from '@agentclientprotocol/sdk'
import type { Failure } from '../../../actors/contract/engine.js'
import { base64Of } from '../../pictures.js'
import { commandIn } from '../slash-command.js'
import type { AcpState } from './acp-state.js'
import type { Link } from './dialect.js'
import { callAgent } from './rpc.js'
import { toolsHaveStarted } from './tool-mark.js'

const MAX_FORGOTTEN = 8

/** Writes the messages that the agent can take now. On most agents a second prompt cancels the turn, or is refused. */
export function sendQueued(link: Link): void {
  const { state } = link
  while (state.prompts.length === 0 || mayJoin(link)) {
    const message = state.queue.shift()
    if (!message) return
    sendPrompt(link, message)
  }
}

function sendPrompt(link: Link, { id, text, images }: AcpState['queue'][number]): void {
  const { state, wire, dialect } = link
  const joined = state.prompts.length > 0
  const isCommand = commandIn(text, state.commands) !== undefined
  // An agent reads all of a prompt as the arguments of its command.
  const alone = joined || isCommand
  const words = dialect.dropsPaths && !isCommand ? text.replace(/^\s*(\/\S*)/, '`$1`') : text
  const instructs = !alone && needsInstructions(link)
  const texts = [...(alone ? [] : state.forgotten.map((earlier) => `${earlier}\n\n`)), words]
  // They come last, for an agent that reads only the first block.
  if (instructs) texts.push(framed(wire.launch.instructions))
  const prompt = texts.map((text): ContentBlock => ({ type: 'text', text }))
  for (const image of images ?? []) prompt.push({ type: 'image', mimeType: image.mediaType, data: base64Of(image) })
  const rpcId = callAgent(link, 'session/prompt', { sessionId: state.sessionId, prompt })
  state.prompts.push({ rpcId, messageId: id, text, images, joined, instructs, stage: joined ? 'joining' : 'offered' })
  if (!alone) state.model = 'unheard'
  state.prompted = true
  state.quietAt = null
}

/** Keeps a message that never reached the model, so that going on after a rate limit does not lose the task. */
export function keepIfForgotten({ state, dialect }: Link, text: string, { kind }: Failure): void {
  // Any other failure may be the message's own fault.
  if (dialect.forgetsFailedPrompt && kind !== 'other' && !state.forgotten.includes(text)) {
    state.forgotten = [...state.forgotten, text].slice(0, MAX_FORGOTTEN)
  }
}

/** Puts a message back in the order in which it was sent. */
export function requeue({ state }: Link, message: AcpState['queue'][number] & { sentAs: number }): void {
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

export function confirm(link: Link, prompt: AcpState['prompts'][number]): void {
  const { state, wire } = link
  if (!commandIn(prompt.text, state.commands)) state.forgotten = []
  prompt.stage = 'read'
  prompt.text = ''
  if (prompt.instructs) state.instructed = digest(wire.launch.instructions)
  wire.emit({ type: 'message.read', id: prompt.messageId })
  if (!state.inspected) lookForTools(link)
  state.inspected = true
}

function lookForTools({ state, wire, dialect }: Link): void {
  if (!wire.launch.toolServer || !(dialect.withoutTools || state.offers.http) || toolsHaveStarted(wire)) return
  const cure =
    dialect.withoutTools?.(wire) ?? 'It may take only MCP servers that speak HTTP. Holds and wakes still work.'
  wire.emit({ type: 'notice', text: `${dialect.title} left out Bide's tools, such as wait. ${cure}` })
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
