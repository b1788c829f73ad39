import { classifyTurn } from './classify-turn.js'
import { isBareAcknowledgement } from './is-bare-acknowledgement.js'
import { readReply } from './read-reply.js'
import type {
  AutoWaitedTag,
  FoldEntry,
  FoldOptions,
  FoldReason,
  ReplyEntry,
  RowEntry,
  TranscriptEntry,
} from './transcript-entry.js'
import type { Decision, Row } from './transcript-row.js'

const COUNTED_CHECK_INS = 3

/** Gives each row its entry: replies with their prose, card and tag, and check-ins with their count. */
function tagRows(rows: readonly Row[]): (ReplyEntry | RowEntry)[] {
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

type Entry = ReplyEntry | RowEntry

const MIN_FOLDED_NOTICES = 2

const LABELS: Record<FoldReason, (entries: Entry[]) => string> = {
  hidden: (entries) => counted(entries.length, 'hidden row', 'hidden rows'),
  notices: (entries) => counted(entries.length, 'wait notice', 'wait notices'),
  keep_alive: (entries) => `Auto-waited: ${counted(turnsIn(entries), 'keep-alive', 'keep-alives')}`,
  wait: (entries) => `Auto-waited: ${counted(turnsIn(entries), 'earlier wait', 'earlier waits')}`,
  hibernation: (entries) => `${counted(turnsIn(entries), 'scheduled wake', 'scheduled wakes')}, then hibernation`,
  quiet_exchange: (entries) => `${counted(turnsIn(entries), 'quiet exchange', 'quiet exchanges')} between agents`,
}

/**
 * The view of a transcript that every UI shows. It takes any run of rows in order, changes none and loses none.
 * What a page lacks, such as the start of its first turn, can only leave more of it unfolded.
 */
export function foldTranscript(rows: readonly Row[], options: FoldOptions = {}): TranscriptEntry[] {
  const entries = tagRows(rows)
  const reasons = new Map<Entry, FoldReason>()
  const latestReply = entries.findLast(isShownReply)

  for (const entry of entries) if (isHidden(entry.row)) reasons.set(entry, 'hidden')
  for (const turn of splitTurns(entries)) {
    const reply = turn.findLast(isShownReply)
    const isWhole = turn[0] !== entries[0] || turn[0]?.row.kind === 'message'
    const reason = reply && reply !== latestReply && isWhole && whyFolded(turn, reply, options)
    if (!reason) continue
    for (const entry of turn) {
      if (entry.row.seq <= reply.row.seq || (entry.kind === 'row' && entry.onTag)) reasons.set(entry, reason)
    }
  }
  if (options.foldAutoWaitNoticesEnabled) for (const notice of countNotices(entries)) reasons.set(notice, 'notices')
  return gather(entries, reasons)
}

function whyFolded(turn: Entry[], reply: ReplyEntry, options: FoldOptions): FoldReason | undefined {
  if (!reply.tag || turn.some((entry) => involvesUser(entry.row) || (isShownReply(entry) && entry !== reply)))
    return undefined
  const { kind } = classifyTurn(reply.row.text)
  if (kind === 'question') return undefined
  const openedBy = turn[0]?.row.kind === 'message' ? turn[0].row.from : undefined
  if (openedBy === 'wake' && reply.tag.hold === 'hibernation') return 'hibernation'
  if (openedBy === 'agent' && (reply.prose === '' || isBareAcknowledgement(reply.prose))) return 'quiet_exchange'
  if (kind === 'keep_alive') return 'keep_alive'
  return options.hideAutoWaitedUnlessFinal ? 'wait' : undefined
}

/** Counts the time-outs and keep-waitings of each held reply on its tag, and returns those that are then folded. */
function countNotices(entries: Entry[]): Entry[] {
  const waits: { reply: ReplyEntry; notices: Entry[] }[] = []
  for (const entry of entries) {
    if (isShownReply(entry)) waits.push({ reply: entry, notices: [] })
    else if (isWaitNotice(entry.row)) waits.at(-1)?.notices.push(entry)
  }
  return waits.flatMap(({ reply: { tag }, notices }) => {
    if (!tag || notices.length < MIN_FOLDED_NOTICES) return []
    tag.noticeCount = notices.length
    tag.label += ` ×${notices.length}`
    return notices
  })
}

/** Neighbours that fold for the same reason share one fold. */
function gather(entries: Entry[], reasons: Map<Entry, FoldReason>): TranscriptEntry[] {
  const view: TranscriptEntry[] = []
  for (const entry of entries) {
    const reason = reasons.get(entry)
    const last = view.at(-1)
    if (!reason) view.push(entry)
    else if (last?.kind === 'fold' && last.reason === reason) last.entries.push(entry)
    else view.push({ kind: 'fold', reason, label: '', seq: entry.row.seq, entries: [entry] })
  }
  return view.map((entry) => (entry.kind === 'fold' ? labelled(entry) : entry))
}

function labelled(fold: FoldEntry): FoldEntry {
  return { ...fold, label: LABELS[fold.reason](fold.entries) }
}

function splitTurns(entries: Entry[]): Entry[][] {
  const turns: Entry[][] = []
  for (const entry of entries) {
    const turn = turns.at(-1)
    if (turn?.[0]?.row.turn === entry.row.turn) turn.push(entry)
    else turns.push([entry])
  }
  return turns
}

function isShownReply(entry: Entry): entry is ReplyEntry {
  return entry.kind === 'reply' && !entry.row.hidden
}

function isHidden(row: Row): boolean {
  return ('hidden' in row && row.hidden) || (row.kind === 'decision' && row.outcome === 'probe')
}

function involvesUser(row: Row): boolean {
  return row.kind === 'request' || row.kind === 'answer' || (row.kind === 'message' && row.from === 'user')
}

function isWaitNotice(row: Row): boolean {
  return row.kind === 'decision' && (row.reason === 'wait_timeout' || row.hold === 'extended')
}

function turnsIn(entries: Entry[]): number {
  return new Set(entries.map(({ row }) => row.turn)).size
}

function counted(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`
}
