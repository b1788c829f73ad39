import { z } from 'zod'
import { readToolCall, toolCallSchema } from './acp-tool-calls.js'
import { declareCost, flushText, noteOutput } from './acp-turns.js'
import type { Link } from './dialect.js'
import { lenient } from './rpc.js'
import { followSubAgents, isSubAgent } from './sub-agents.js'

/** The message being written is stored with every commit, so a longer one is reported in parts. */
const MAX_HELD_CHARS = 1_000_000
/** The last words of a turn that hangs are what its user most needs to see. */
const SHOW_AFTER_MS = 10_000

const SIGNS_OF_THOUGHT = ['agent_thought_chunk', 'plan', 'plan_update', 'plan_removed']
const SIGNS_OF_LIFE = ['compaction_update', 'compaction_summary_chunk', 'subagent_update']
/** These are for an editor's controls, or echo what Bide sent. */
const NOT_FOR_BIDE = [
  'user_message_chunk',
  'available_commands_update',
  'current_mode_update',
  'config_option_update',
  'session_info_update',
]

const paramsSchema = z.object({ sessionId: lenient(z.string()), update: z.looseObject({ sessionUpdate: z.string() }) })
const blockSchema = z.union([
  z.string(),
  z.object({ text: z.string() }).transform(({ text }) => text),
  z.object({ uri: z.string() }).transform(({ uri }) => uri),
  z.object({ type: z.string() }).transform(({ type }) => `[${type}]`),
])
const chunkSchema = z.object({
  content: lenient(z.union([blockSchema, z.array(blockSchema).transform((blocks) => blocks.join(''))])),
  messageId: lenient(z.string()),
  _meta: lenient(z.object({ reset: z.boolean() })),
})
const usageSchema = z.object({ cost: lenient(z.object({ amount: z.number().positive(), currency: z.literal('USD') })) })
const noticeSchema = z.object({ title: z.string(), description: lenient(z.string()) })

/** Takes a `session/update`. False if Bide does not know its kind. */
export function readUpdate(link: Link, params: unknown): boolean {
  const { state, wire, dialect } = link
  const { sessionId, update } = paramsSchema.parse(params)
  const kind = update.sessionUpdate
  if (NOT_FOR_BIDE.includes(kind)) return true
  // What comes before the first prompt is history that a load replays, even if it follows the load's response.
  if (!state.prompted) return true

  const chunk = chunkSchema.parse(update)
  const isChunk = kind === 'agent_message_chunk' || kind === 'agent_thought_chunk'
  const subAgent = isSubAgent(link, sessionId)
  if (kind === 'tool_call' || kind === 'tool_call_update') {
    readToolCall(link, toolCallSchema.parse(update), { opens: kind === 'tool_call', subAgent })
    followSubAgents(link)
  } else if (subAgent || SIGNS_OF_LIFE.includes(kind) || (isChunk && dialect.chatter?.test(chunk.content ?? ''))) {
    wire.emit({ type: 'activity' })
  } else if (kind === 'agent_message_chunk') {
    readChunk(link, chunk)
  } else if (SIGNS_OF_THOUGHT.includes(kind)) {
    if (state.prompts.length > 0) noteOutput(link)
    wire.emit({ type: 'activity' })
  } else if (kind === 'usage_update') {
    readCost(link, usageSchema.parse(update).cost?.amount)
  } else if (kind === 'notice') {
    const { title, description } = noticeSchema.parse(update)
    wire.emit({ type: 'notice', text: description ? `${title}: ${description}` : title })
  } else return false
  return true
}

function readChunk(link: Link, { content = '', messageId, _meta }: z.infer<typeof chunkSchema>): void {
  const { state, wire } = link
  if (content === '') return
  // Gemini CLI starts a reply again after a broken stream.
  if (_meta?.reset) state.text = ''
  // Messages in a row are judged as one reply, so that a second cannot hide a question in the first.
  if (state.text !== '' && messageId && state.textId && messageId !== state.textId) state.text += '\n\n'
  if (state.text.length > MAX_HELD_CHARS) flushText(link)
  noteOutput(link)
  state.text += content
  state.showAt = wire.now + SHOW_AFTER_MS
  state.textId = messageId ?? null
  wire.emit({ type: 'activity' })
}

function readCost(link: Link, totalUsd: number | undefined): void {
  const { state, wire } = link
  if (totalUsd === undefined || totalUsd === state.costUsd) return
  declareCost(link, true)
  // A total that fell was begun again by a new process.
  wire.emit({ type: 'usage', costUsd: totalUsd > state.costUsd ? totalUsd - state.costUsd : totalUsd })
  state.costUsd = totalUsd
}
