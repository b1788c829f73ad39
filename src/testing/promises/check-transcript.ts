import type { Row } from '../../actors/contract/views.js'
import { readProbeAnswer } from '../../detect/read-probe-answer.js'
import { readReply } from '../../detect/read-reply.js'
import { type Commit, type Memory } from './commit.js'

/** A step cuts a longer text, so it cannot be compared. */
const WHOLE_TEXT_CHARS = 3000

function isShortAnswer(text: string): boolean {
  return readReply(text).prose === '' || ['keep_alive', 'card', 'ignore'].includes(readProbeAnswer(text).kind)
}

/** A tool's row is written again when it ends, and a text when it proves to be the reply. */
function mayReplace(old: Row, row: Row): boolean {
  if (old.kind === 'tool') return row.kind === 'tool' && row.id === old.id
  if (old.kind === 'text' && row.kind === 'reply') return row.text.trim() === old.text.trim()
  return JSON.stringify(old) === JSON.stringify(row)
}

function* checkHiding(row: Row, memory: Memory): Iterable<string> {
  if (row.kind === 'decision' && row.outcome === 'probe') memory.askedInSecret = true
  if (row.kind === 'message') {
    const isSecret = row.from === 'probe' || row.from === 'card_request'
    if (row.hidden !== isSecret) yield `A message from ${row.from} is ${row.hidden ? 'hidden' : 'not marked hidden'}.`
    if (isSecret || row.from === 'user') memory.askedInSecret = isSecret
  }
  if ((row.kind !== 'text' && row.kind !== 'reply') || !row.hidden) return
  if (!isShortAnswer(row.text)) yield `A real answer is hidden (row ${row.seq}).`
  else if (!memory.askedInSecret) yield `A reply that answers no hidden question is hidden (row ${row.seq}).`
}

/** P5: nothing hidden is lost, and a real answer is never hidden. */
export function* checkTranscript({ before, after, rows, events }: Commit, memory: Memory): Iterable<string> {
  for (const row of rows) {
    const old = memory.rows.get(row.seq)
    if (old && !mayReplace(old, row)) yield `Row ${row.seq} was overwritten.`
    if (!old || row.kind === 'reply') yield* checkHiding(row, memory)
    memory.rows.set(row.seq, row)
  }
  if (after.rowCount < before.rowCount) yield 'The transcript has shrunk.'
  for (let seq = before.rowCount + 1; seq <= after.rowCount; seq += 1)
    if (!memory.rows.has(seq)) yield `Row ${seq} was counted but never written.`

  // What an engine writes after the user's Stop is past the end of the run.
  if (before.state === 'stopping' || events.some(({ type }) => type === 'user.stop')) return
  for (const { type, text } of events) {
    if (type !== 'text' || typeof text !== 'string' || text.trim() === '' || text.length > WHOLE_TEXT_CHARS) continue
    if (!rows.some((row) => (row.kind === 'text' || row.kind === 'reply') && row.text.trim() === text.trim()))
      yield 'Something that the agent wrote is not in the transcript.'
  }
}
