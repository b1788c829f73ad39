import { createReadStream } from 'node:fs'
import { z } from 'zod'
import { readClaudeStep } from './read-claude-step.js'
import { readCodexStep } from './read-codex-step.js'
import { splitLines } from './split-lines.js'
import type { Step } from './step.js'

/** A longer line is a tool's output or an image, never a reply. */
const MAX_LINE_BYTES = 32 * 1024 * 1024

/** The last message of a turn in an engine's own transcript. */
export interface TurnEnd {
  text: string
  /** Counted from 1. */
  line: number
  at: string | undefined
  /** A notification opened the next turn, not a person. */
  wokeItself: boolean
}

const typedLine = z.looseObject({ type: z.string() })

/** Streams a Claude Code or Codex transcript. A line that is cut, too long or unknown is reported and skipped. */
export async function* readTurnEnds(path: string, onSkippedLine: () => void): AsyncGenerator<TurnEnd> {
  let said: Omit<TurnEnd, 'wokeItself'> | undefined
  let messageId: string | undefined
  let line = 0
  for await (const source of splitLines(createReadStream(path), MAX_LINE_BYTES)) {
    line++
    if (source === '') continue
    const step = source === null ? undefined : readStep(source)
    if (!step) onSkippedLine()
    else if (step.kind === 'sub_agent') return
    else if (step.kind === 'say') {
      const earlier = said && step.messageId !== undefined && step.messageId === messageId ? `${said.text}\n\n` : ''
      said = { text: earlier + step.text, line, at: step.at }
      messageId = step.messageId
    } else if (step.kind !== 'nothing') {
      if (said && step.kind === 'end') yield { ...said, wokeItself: step.wokeItself }
      said = undefined
    }
  }
  if (said) yield { ...said, wokeItself: false }
}

function readStep(source: string): Step | undefined {
  // A failed parse is slow, and a file of another kind fails on every line.
  if (!source.startsWith('{')) return undefined
  let json: unknown
  try {
    json = JSON.parse(source)
  } catch {
    return undefined
  }
  const { data } = typedLine.safeParse(json)
  return data && (readClaudeStep(data) ?? readCodexStep(data))
}
