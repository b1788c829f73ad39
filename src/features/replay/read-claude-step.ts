import { z } from 'zod'
import { DROP, NOTHING, type Step } from './step.js'

const BOOKKEEPING = new Set(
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
  if (BOOKKEEPING.has(line.type)) return NOTHING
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
