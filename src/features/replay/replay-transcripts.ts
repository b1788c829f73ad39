import { createHash } from 'node:crypto'
import { messageOf } from '../../actors/contract/bide-error.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import type { TurnKind, TurnReading } from '../../detect/turn-reading.js'
import { findTranscripts } from './find-transcripts.js'
import { readTurnEnds, type TurnEnd } from './read-turn-ends.js'

export type ReplayedTurn = { file: string } & TurnEnd & TurnReading

export interface ReplayTotals {
  files: number
  turns: number
  kinds: Record<TurnKind, number>
  /** Of each kind, the turns after which a notification woke the agent. */
  wokeItself: Record<TurnKind, number>
  skippedLines: number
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
    unreadable: [],
  }
  const onUnreadable = (path: string, error: unknown): void =>
    void totals.unreadable.push({ path, reason: messageOf(error) })
  const seen = new Set<string>()

  async function replayFile(file: string): Promise<void> {
    for await (const end of readTurnEnds(file, () => totals.skippedLines++)) {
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
