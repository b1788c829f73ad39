import { z } from 'zod'
import { readJson } from '../../detect/read-json.js'
import { GrowingFile } from '../../io/engines/process/growing-file.js'

/** A turn's last words are near the end, and a transcript can have gigabytes. */
const TAIL_BYTES = 1024 * 1024
const INTERRUPTED = '[Request interrupted by user'

const blocks = z.array(z.object({ text: z.string().optional() }))
const words = z.union([z.string(), blocks.transform((all) => all.flatMap(({ text }) => text ?? []).join('\n'))])
const message = z.object({ role: z.enum(['user', 'assistant']), content: words })
const timestamp = z.iso.datetime().transform((time) => Date.parse(time))
const claudeEntry = z.object({ timestamp, isSidechain: z.literal(false).optional(), message })
const codexEntry = z.object({ timestamp, type: z.literal('response_item'), payload: message })
const stoppedTurn = z.object({ type: z.literal('hook_stopped_continuation'), message: z.string() })
const blockedPrompt = z.object({ ending: z.object({ reason: z.string() }) })
const entrySchema = z.union([
  claudeEntry.transform(({ timestamp, message }) => ({ timestamp, ...message })),
  codexEntry.transform(({ timestamp, payload }) => ({ timestamp, ...payload })),
  z
    .object({ timestamp, isSidechain: z.literal(false), attachment: stoppedTurn })
    .transform(({ timestamp, attachment }) => ({ timestamp, role: 'hook', content: attachment.message })),
  z
    .object({ timestamp, promptSubmitEnding: blockedPrompt })
    .transform(({ timestamp, promptSubmitEnding: { ending } }) => ({
      timestamp,
      role: 'hook',
      content: ending.reason,
    })),
])

export interface SavedTurn {
  /** The agent's last words in it. */
  text: string
  /** The user cut it off, as Claude Code notes, or it never reached the model. */
  interrupted: boolean
  /** The reason of a hook that stopped it. Claude Code runs no Stop hook after that. */
  hookReason: string | undefined
}

/** The turn that began at `beganAt`, from the agent's own transcript. Undefined if that cannot be read. */
export function readSavedTurn(transcript: string, beganAt: number): SavedTurn | undefined {
  const entries = lastLines(transcript).flatMap((line) => readJson(entrySchema, line) ?? [])
  if (entries.length === 0) return undefined
  const turn = entries.filter(({ timestamp }) => timestamp >= beganAt)
  const said = turn.filter(({ role }) => role === 'assistant').map(({ content }) => content)
  const last = turn.at(-1)
  const ending = turn.findLast(({ role }) => role !== 'user')
  return {
    text: said.findLast((text) => text.trim() !== '') ?? '',
    interrupted: said.length === 0 || (last?.role === 'user' && last.content.startsWith(INTERRUPTED)),
    hookReason: ending?.role === 'hook' ? ending.content : undefined,
  }
}

function lastLines(path: string): string[] {
  const file = new GrowingFile(path)
  try {
    return file
      .read(Math.max(0, file.size() - TAIL_BYTES), TAIL_BYTES)
      .toString()
      .split('\n')
  } catch {
    return []
  }
}
