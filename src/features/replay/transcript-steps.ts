import { z } from 'zod'

/** What one line of an engine's transcript means for finding the ends of turns. */
export type Step =
  /** The agent wrote. Parts under one `messageId` are one message. */
  | { kind: 'say'; text: string; at: string | undefined; messageId?: string | undefined }
  /** The agent wrote, and the engine says that the turn ended there. */
  | { kind: 'reply'; text: string; at: string | undefined }
  /** The turn went on, or was cut off, so what the agent last wrote was not its end. */
  | { kind: 'drop' }
  /** The turn is over. `wokeItself` says that a notification opened the next one, not a person. */
  | { kind: 'end'; wokeItself: boolean }
  /** The whole file is a sub-agent's. */
  | { kind: 'sub_agent' }
  | { kind: 'nothing' }

const NOTHING: Step = { kind: 'nothing' }
const DROP: Step = { kind: 'drop' }

const typedLine = z.looseObject({ type: z.string() })

/** Reads a record of any engine's history, or returns nothing if it is not one. */
export function readStep(json: unknown): Step | undefined {
  if (json === undefined) return undefined
  const { data } = typedLine.safeParse(json)
  return (data && (readClaudeStep(data) ?? readCodexStep(data))) ?? readGeminiStep(json) ?? readOpenCodeStep(json)
}

const CLAUDE_BOOKKEEPING = new Set(
  `system summary progress attachment file-history-snapshot file-history-delta queue-operation last-prompt
  permission-mode mode custom-title ai-title agent-name agent-color agent-setting pr-link tag worktree-state
  atis-latch cost-state tools-used api-request api-request-blob api-request-route api-request-shape`.split(/\s+/),
)
const NOTIFICATION = /<task-notification>|<teammate-message/

const messageLine = z.object({
  type: z.enum(['user', 'assistant']),
  timestamp: z.string().optional(),
  isSidechain: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  message: z.object({
    id: z.string().optional(),
    model: z.string().optional(),
    stop_reason: z.string().nullish(),
    content: z.union([
      z.string().transform((text) => [{ type: 'text', text }]),
      z.array(z.object({ type: z.string(), text: z.string().optional() })),
    ]),
  }),
})

/** Reads a line of a Claude Code session file, or returns nothing if it is not one. */
function readClaudeStep(line: { type: string }): Step | undefined {
  if (CLAUDE_BOOKKEEPING.has(line.type)) return NOTHING
  if (line.type !== 'user' && line.type !== 'assistant') return undefined
  const { data } = messageLine.safeParse(line)
  if (!data) return undefined

  const { id, model, content, stop_reason } = data.message
  // Claude Code writes its own notices, such as API errors, as messages of the model "<synthetic>".
  if (data.isSidechain || data.isCompactSummary || model === '<synthetic>') return NOTHING
  if (stop_reason === 'tool_use' || content.some(({ type }) => /tool_(?:use|result)$/.test(type))) return DROP
  const text = content.flatMap((part) => part.text ?? []).join('\n\n')
  if (data.type === 'assistant') return text.trim() ? { kind: 'say', text, at: data.timestamp, messageId: id } : NOTHING
  return text.startsWith('[Request interrupted') ? DROP : { kind: 'end', wokeItself: NOTIFICATION.test(text) }
}

const CODEX_BOOKKEEPING = new Set([
  'turn_context',
  'compacted',
  'world_state',
  'token_usage_record',
  'inter_agent_communication',
  'inter_agent_communication_metadata',
])
const ENDS_A_TURN = new Set(['task_complete', 'task_started', 'user_message'])

const rolloutLine = z.object({
  timestamp: z.string().optional(),
  payload: z.object({
    type: z.string().default(''),
    role: z.string().optional(),
    phase: z.string().nullish(),
    message: z.unknown().optional(),
    content: z.array(z.object({ text: z.string().optional() })).catch([]),
    source: z.unknown().optional(),
  }),
})

/** Reads a line of a Codex rollout file, or returns nothing if it is not one. */
function readCodexStep(line: { type: string }): Step | undefined {
  if (CODEX_BOOKKEEPING.has(line.type)) return NOTHING
  if (!['session_meta', 'event_msg', 'response_item'].includes(line.type)) return undefined
  const { data } = rolloutLine.safeParse(line)
  if (!data) return undefined

  const { type, role, phase, message, content, source } = data.payload
  if (line.type === 'session_meta') return isSubAgent(source) ? { kind: 'sub_agent' } : NOTHING
  if (ENDS_A_TURN.has(type)) return { kind: 'end', wokeItself: false }
  if (type === 'turn_aborted' || type.endsWith('_call') || phase === 'commentary') return DROP

  // A message is written twice, as an event and as an item. The second replaces the first.
  const said = type === 'message' && role === 'assistant' ? content.map(({ text = '' }) => text).join('') : undefined
  const text = type === 'agent_message' ? message : said
  return typeof text === 'string' && text.trim() ? { kind: 'say', text, at: data.timestamp } : NOTHING
}

function isSubAgent(source: unknown): boolean {
  return typeof source === 'object' && source !== null && 'subagent' in source
}

const geminiLine = z.union([
  z.object({
    id: z.string(),
    type: z.enum(['user', 'gemini', 'info', 'warning', 'error']),
    timestamp: z.string().optional(),
    content: z.union([
      z.string().transform((text) => [{ text }]),
      z.array(z.object({ text: z.string().optional(), thought: z.boolean().optional() })),
    ]),
    toolCalls: z.array(z.unknown()).default([]),
  }),
  z.object({ sessionId: z.string(), projectHash: z.string(), kind: z.string().optional() }),
  z.record(z.string().startsWith('$'), z.unknown()).transform(() => ({ isUpdate: true })),
])

/** Reads a record of a Gemini CLI session. It writes a message again, whole, when tool calls or token counts join it. */
function readGeminiStep(json: unknown): Step | undefined {
  const { data } = geminiLine.safeParse(json)
  if (!data) return undefined
  if (!('type' in data)) return 'kind' in data && data.kind === 'subagent' ? { kind: 'sub_agent' } : NOTHING

  const text = data.content.map((part) => ('thought' in part && part.thought ? '' : (part.text ?? ''))).join('')
  if (data.type === 'user') return text ? { kind: 'end', wokeItself: false } : DROP
  if (data.toolCalls.length > 0 || (data.type === 'info' && text.startsWith('Request cancelled'))) return DROP
  return data.type === 'gemini' && text.trim() ? { kind: 'say', text, at: data.timestamp } : NOTHING
}

const openCodeMessage = z.object({
  info: z.object({
    role: z.string(),
    time: z.object({ created: z.number().min(0).max(8.64e15) }),
    finish: z.string().optional(),
    error: z.unknown().optional(),
    summary: z.unknown().optional(),
  }),
  parts: z.array(z.object({ type: z.string(), text: z.string().optional() })),
})

/** Reads a message of OpenCode. One that was interrupted has an `error`, and a compaction is a `summary`. */
function readOpenCodeStep(json: unknown): Step | undefined {
  const { data } = openCodeMessage.safeParse(json)
  if (!data) return undefined
  const { role, time, finish, error, summary } = data.info
  const text = data.parts.flatMap((part) => (part.type === 'text' ? (part.text ?? []) : [])).join('\n\n')
  const endsTurn = role === 'assistant' && finish !== undefined && finish !== 'tool-calls' && !error && !summary
  return endsTurn && text.trim() ? { kind: 'reply', text, at: new Date(time.created).toISOString() } : NOTHING
}
