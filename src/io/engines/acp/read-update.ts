import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { followGoal, goalSchema } from '../goal.js'
import { readToolCall, toolCallSchema } from './acp-tool-calls.js'
import { declareCost, endReply, flushText, noteOutput } from './acp-turns.js'
import type { Link } from './dialect.js'
import { lenient } from './rpc.js'
import { followSubAgents, isSubAgent } from './sub-agents.js'

/** The message being written is stored with every commit, so a longer one is reported in parts. */
const MAX_HELD_CHARS = 1_000_000
/** The last words of a turn that hangs are what its user most needs to see. */
const SHOW_AFTER_MS = 10_000

/** What each kind of update is to Bide. A `control` is for an editor's controls, or echoes what Bide sent. */
const UPDATES = {
  agent_message_chunk: 'text',
  tool_call: 'tool',
  tool_call_update: 'tool',
  usage_update: 'usage',
  notice: 'notice',
  agent_thought_chunk: 'thought',
  plan: 'thought',
  plan_update: 'thought',
  plan_removed: 'thought',
  compaction_update: 'life',
  compaction_summary_chunk: 'life',
  subagent_update: 'life',
  session_message: 'life',
  session_message_chunk: 'life',
  user_message_chunk: 'control',
  available_commands_update: 'commands',
  current_mode_update: 'control',
  config_option_update: 'control',
  session_info_update: 'control',
  prompt_suggestions_update: 'control',
  cursor_update: 'control',
} as const satisfies Record<SessionUpdate['sessionUpdate'], string>

/** Qwen Code's own words on a job's end, which it sends as if its model had said them. */
const JOB_NEWS = ['background_task_completed', 'background_notification']
const QWEN_BLOCK = /^✗ \*\*\w+ blocked\*\*/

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
  _meta: lenient(
    z.object({
      reset: lenient(z.boolean()),
      goalState: lenient(z.object({ goal: goalSchema.nullable() })),
      source: lenient(z.string()),
      parentToolCallId: lenient(z.string()),
      usage: lenient(z.object({ totalTokens: z.number().nonnegative() })),
    }),
  ),
})
const usageSchema = z.object({ cost: lenient(z.object({ amount: z.number().positive(), currency: z.literal('USD') })) })
const commandsSchema = z
  .array(z.object({ name: z.string(), _meta: lenient(z.object({ altNames: z.array(z.string()) })) }))
  .catch([])
const noticeSchema = z.object({ title: z.string(), description: lenient(z.string()) })

/** Takes a `session/update`. False if Bide does not know its kind. */
export function readUpdate(link: Link, params: unknown): boolean {
  const { state, wire, dialect } = link
  const { sessionId, update } = paramsSchema.parse(params)
  const kind = update.sessionUpdate
  const role = Object.entries(UPDATES).find(([name]) => name === kind)?.[1]
  if (role === 'commands') {
    const names = commandsSchema
      .parse(update.availableCommands)
      .flatMap(({ name, _meta }) => [name, ...(_meta?.altNames ?? [])])
    // Gemini CLI lists "memory show" beside "memory".
    state.commands = [...new Set(names.map((name) => name.replace(/^\/| .*/gs, '')))]
  }
  if (role === 'control' || role === 'commands') return true
  // What comes before the first prompt is history that a load replays, even if it follows the load's response.
  if (!state.prompted) return true

  const chunk = chunkSchema.parse(update)
  const isChunk = kind === 'agent_message_chunk' || kind === 'agent_thought_chunk'
  const { source = '', parentToolCallId, usage, goalState } = chunk._meta ?? {}
  const subAgent = isSubAgent(link, sessionId) || parentToolCallId !== undefined
  const isChatter = isChunk && (JOB_NEWS.includes(source) || dialect.chatter?.test(chunk.content ?? ''))
  if (goalState) followGoal(state, goalState.goal, wire)
  if (usage) wire.emit({ type: 'usage', tokens: usage.totalTokens })
  if (!subAgent && !isChatter && role !== 'life' && role !== 'notice') followModel(link, role, chunk)
  if (role === 'tool') {
    readToolCall(link, toolCallSchema.parse(update), { opens: kind === 'tool_call', subAgent })
    followSubAgents(link)
  } else if (subAgent || role === 'life' || isChatter) {
    wire.emit({ type: 'activity' })
  } else if (role === 'text') {
    readChunk(link, chunk)
    // Qwen Code sends this after each call of its model.
    if (usage) endReply(link)
  } else if (role === 'thought') {
    if (state.prompts.length > 0) noteOutput(link)
    wire.emit({ type: 'activity' })
  } else if (role === 'usage') {
    readCost(link, usageSchema.parse(update).cost?.amount)
  } else if (role === 'notice') {
    const { title, description } = noticeSchema.parse(update)
    wire.emit({ type: 'notice', text: description ? `${title}: ${description}` : title })
  } else return false
  return true
}

/** The protocol marks neither a reply's end within a turn nor a message that was blocked, but an agent's habits do. */
function followModel(link: Link, role: string | undefined, { content = '', _meta }: z.infer<typeof chunkSchema>): void {
  const { state, dialect } = link
  const isProgram = content === '' ? !_meta?.usage : (dialect.blockChunk ?? QWEN_BLOCK).test(content)
  if (role === 'text' && isProgram && state.model === 'unheard') return
  const callsModelAgain = state.model === 'paused' && role !== 'tool'
  if (callsModelAgain || (role === 'usage' && dialect.usageMarks === 'start')) endReply(link)
  state.model = role === 'usage' && dialect.usageMarks === 'end' ? 'paused' : undefined
}

function readChunk(link: Link, { content = '', messageId, _meta }: z.infer<typeof chunkSchema>): void {
  const { state, wire, dialect } = link
  if (content === '') return
  // Gemini CLI starts a reply again after a broken stream.
  if (_meta?.reset) state.text = ''
  if (messageId && state.textId && messageId !== state.textId) endReply(link)
  if (state.text.length > MAX_HELD_CHARS) flushText(link)
  noteOutput(link)
  if (dialect.errorChunk?.test(content)) state.errorText = content.replace(dialect.errorChunk, '')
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
