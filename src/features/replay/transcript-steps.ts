import { z } from 'zod'

/** What one line of an engine's transcript means for finding the ends of turns. */
export type Step =
  /** The agent wrote. Parts under one `messageId` are one message. */
  | { kind: 'say'; text: string; at: string | undefined; messageId?: string | undefined }
  /** The turn went on, or was cut off, so what the agent last wrote was not its end. */
  | { kind: 'drop' }
  /** The turn is over. `wokeItself` says that a notification opened the next one, not a person. */
  | { kind: 'end'; wokeItself: boolean }
  /** The whole file is a sub-agent's. */
  | { kind: 'sub_agent' }
  | { kind: 'nothing' }

const NOTHING: Step = { kind: 'nothing' }
const DROP: Step = { kind: 'drop' }

const CLAUDE_BOOKKEEPING = new Set(
  `system summary progress attachment file-history-snapshot queue-operation last-prompt permission-mode mode
  custom-title ai-title agent-name agent-color agent-setting pr-link tag worktree-state atis-latch cost-state
  tools-used api-request api-request-blob api-request-route api-request-shape`.split(/\s+/),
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
export function readClaudeStep(line: { type: string }): Step | undefined {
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

const CODEX_BOOKKEEPING = new Set(['turn_context', 'compacted', 'world_state', 'token_usage_record'])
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
export function readCodexStep(line: { type: string }): Step | undefined {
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
