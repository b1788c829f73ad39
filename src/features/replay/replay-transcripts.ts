import { createHash } from 'node:crypto'
import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf } from '../../actors/contract/bide-error.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import type { Loop } from '../../detect/find-loop.js'
import type { TurnKind, TurnReading } from '../../detect/turn-reading.js'
import { HISTORY_FILE, readTurnEnds, type TurnEnd } from './read-turn-ends.js'
import { TranscriptLoops } from './replay-loops.js'

/**
 * Yields a file as it is, and for a folder every history below it, in order of name. Links inside a folder are not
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
      else if (entry.isFile() && HISTORY_FILE.test(entry.name)) yield join(path, entry.name)
    }
  } catch (error) {
    onUnreadable(path, error)
  }
}

export type ReplayedTurn = { file: string } & TurnEnd & TurnReading

export interface ReplayTotals {
  files: number
  turns: number
  kinds: Record<TurnKind, number>
  /** Those of the questions that only offer more work. */
  offers: number
  /** Of each kind, the turns after which a notification woke the agent. */
  wokeItself: Record<TurnKind, number>
  skippedLines: number
  /** The files with a tool call, and those of them that would get a `loop` card, with the first loop of each. */
  filesWithCalls: number
  loops: ({ file: string; line: number } & Loop)[]
  unreadable: { path: string; reason: string }[]
}

/** Reads every turn end in the engines' own histories by today's rules. It keeps no reply in memory. */
export async function replayTranscripts(
  paths: readonly string[],
  onTurn: (turn: ReplayedTurn) => void,
): Promise<ReplayTotals> {
  const totals: ReplayTotals = {
    files: 0,
    turns: 0,
    kinds: zeroes(),
    offers: 0,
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
    const onRecord = (json: unknown, line: number, isKnown: boolean): void => {
      if (!isKnown) return void totals.skippedLines++
      const [loop] = loops.read(json)
      if (loop && totals.loops.at(-1)?.file !== file) totals.loops.push({ file, line, ...loop })
    }
    for await (const end of readTurnEnds(file, onRecord)) {
      // A resumed or forked session starts with a copy of the turns before it.
      const key = createHash('sha1')
        .update(`${end.at ?? `${file}:${end.line}`} ${end.text}`)
        .digest('base64')
      if (seen.has(key)) continue
      seen.add(key)
      const reading = classifyTurn(end.text)
      totals.turns++
      totals.kinds[reading.kind]++
      if (reading.offer) totals.offers++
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
