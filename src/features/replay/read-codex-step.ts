import { z } from 'zod'
import { DROP, NOTHING, type Step } from './step.js'

const BOOKKEEPING = new Set(['turn_context', 'compacted', 'world_state', 'token_usage_record'])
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
  if (BOOKKEEPING.has(line.type)) return NOTHING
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
