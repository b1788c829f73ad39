import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { messageOf } from '../../actors/contract/bide-error.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import type { Loop } from '../../detect/find-loop.js'
import type { TurnKind, TurnReading } from '../../detect/turn-reading.js'
import { TranscriptLoops } from './replay-loops.js'
import { splitLines } from './split-lines.js'
import { readClaudeStep, readCodexStep, type Step } from './transcript-steps.js'

/**
 * Yields a file as it is, and for a folder every `.jsonl` file below it, in order of name. Links inside a folder are not
 * followed, so a cycle cannot trap it. A path that cannot be read is reported, and the rest goes on.
 */
async function* findTranscripts(
  path: string,
  onUnreadable: (path: string, error: unknown) => void,
): AsyncGenerator<string> {
  try {
    if (!(await stat(path)).isDirectory()) return yield path
    const entries = await readdir(path, { withFileTypes: true })
    for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.isDirectory()) yield* findTranscripts(join(path, entry.name), onUnreadable)
      else if (entry.isFile() && entry.name.endsWith('.jsonl')) yield join(path, entry.name)
    }
  } catch (error) {
    onUnreadable(path, error)
  }
}

/** A longer line is a tool's output or an image, never a reply. */
const MAX_LINE_BYTES = 32 * 1024 * 1024

/** The last message of a turn in an engine's own transcript. */
interface TurnEnd {
  text: string
  /** Counted from 1. */
  line: number
  at: string | undefined
  /** A notification opened the next turn, not a person. */
  wokeItself: boolean
}

const typedLine = z.looseObject({ type: z.string() })

/** Streams a Claude Code or Codex transcript. A line that is cut, too long or unknown is reported and skipped. */
async function* readTurnEnds(
  path: string,
  onSkippedLine: () => void,
  onLine: (json: unknown, line: number) => void,
): AsyncGenerator<TurnEnd> {
  let said: Omit<TurnEnd, 'wokeItself'> | undefined
  let messageId: string | undefined
  let line = 0
  for await (const source of splitLines(createReadStream(path), MAX_LINE_BYTES)) {
    line++
    if (source === '') continue
    const step = source === null ? undefined : readStep(source, (json) => onLine(json, line))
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

function readStep(source: string, onJson: (json: unknown) => void): Step | undefined {
  // A failed parse is slow, and a file of another kind fails on every line.
  if (!source.startsWith('{')) return undefined
  let json: unknown
  try {
    json = JSON.parse(source)
  } catch {
    return undefined
  }
  onJson(json)
  const { data } = typedLine.safeParse(json)
  return data && (readClaudeStep(data) ?? readCodexStep(data))
}

export type ReplayedTurn = { file: string } & TurnEnd & TurnReading

export interface ReplayTotals {
  files: number
  turns: number
  kinds: Record<TurnKind, number>
  /** Of each kind, the turns after which a notification woke the agent. */
  wokeItself: Record<TurnKind, number>
  skippedLines: number
  /** The files with a tool call, and those of them that would get a `loop` card, with the first loop of each. */
  filesWithCalls: number
  loops: ({ file: string; line: number } & Loop)[]
  unreadable: { path: string; reason: string }[]
}

/** Reads every turn end in Claude Code and Codex transcripts by today's rules. It keeps no reply in memory. */
export async function replayTranscripts(
  paths: readonly string[],
  onTurn: (turn: ReplayedTurn) => void,
): Promise<ReplayTotals> {
  const totals: ReplayTotals = {
    files: 0,
    turns: 0,
    kinds: zeroes(),
    wokeItself: zeroes(),
    skippedLines: 0,
    filesWithCalls: 0,
    loops: [],
    unreadable: [],
  }
  const onUnreadable = (path: string, error: unknown): void =>
    void totals.unreadable.push({ path, reason: messageOf(error) })
  const seen = new Set<string>()

  async function replayFile(file: string): Promise<void> {
    const loops = new TranscriptLoops()
    const onLine = (json: unknown, line: number): void => {
      const [loop] = loops.read(json)
      if (loop && totals.loops.at(-1)?.file !== file) totals.loops.push({ file, line, ...loop })
    }
    for await (const end of readTurnEnds(file, () => totals.skippedLines++, onLine)) {
      // A resumed or forked session starts with a copy of the turns before it.
      const key = createHash('sha1')
        .update(`${end.at ?? `${file}:${end.line}`} ${end.text}`)
        .digest('base64')
      if (seen.has(key)) continue
      seen.add(key)
      const reading = classifyTurn(end.text)
      totals.turns++
      totals.kinds[reading.kind]++
      if (end.wokeItself) totals.wokeItself[reading.kind]++
      onTurn({ file, ...end, ...reading })
    }
    totals.files++
    if (loops.calls > 0) totals.filesWithCalls++
  }

  for (const path of paths) {
    for await (const file of findTranscripts(path, onUnreadable)) {
      await replayFile(file).catch((error: unknown) => onUnreadable(file, error))
    }
  }
  return totals
}

function zeroes(): Record<TurnKind, number> {
  return { question: 0, keep_alive: 0, waiting: 0, maybe_waiting: 0, finished: 0 }
}
