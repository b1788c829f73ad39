import { readReply } from './read-reply.js'
import type { AutoWaitedTag, ReplyEntry, RowEntry } from './transcript-entry.js'
import type { Decision, Row } from './transcript-row.js'

const COUNTED_CHECK_INS = 3

/** Gives each row its entry: replies with their prose, card and tag, and check-ins with their count. */
export function tagRows(rows: readonly Row[]): (ReplyEntry | RowEntry)[] {
  // A hidden reply only answers Bide about the last shown one, so its card and its hold belong to that one.
  const shownFor = new Map<number, ReplyEntry>()
  let lastShown: ReplyEntry | undefined

  return rows.map((row) => {
    if (row.kind === 'reply') {
      const { prose, card } = readReply(row.text)
      const entry: ReplyEntry = { kind: 'reply', row, prose, card, tag: null }
      if (!row.hidden) lastShown = entry
      if (lastShown) {
        lastShown.card ??= card
        shownFor.set(row.seq, lastShown)
      }
      return entry
    }
    if (row.kind === 'message' && row.nudge !== undefined) {
      return { kind: 'row', row, badge: `${row.nudge} of ${COUNTED_CHECK_INS}` }
    }
    if (row.kind === 'decision' && row.outcome === 'hold' && row.replySeq !== undefined) {
      const reply = shownFor.get(row.replySeq)
      if (reply && !reply.tag) {
        reply.tag = tagOf(row)
        return { kind: 'row', row, onTag: true }
      }
    }
    return { kind: 'row', row }
  })
}

function tagOf({ rule, summary, hold, category, matched }: Decision): AutoWaitedTag {
  return {
    label: 'Auto-waited',
    rule,
    summary,
    ...(hold && { hold }),
    ...(category && { category }),
    ...(matched && { matched }),
    noticeCount: 0,
  }
}
