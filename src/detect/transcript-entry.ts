import type { GlanceCard } from './read-reply.js'
import type { HoldKind, Row } from './transcript-row.js'
import type { WaitCategory } from './turn-reading.js'

/** Why a reply was held and did not call the user. */
export interface AutoWaitedTag {
  /** "Auto-waited", and with folded notices "Auto-waited ×3". */
  label: string
  rule: string
  /** What really happened, in one sentence. */
  summary: string
  hold?: HoldKind
  category?: WaitCategory
  matched?: string
  /** How many time-out and keep-waiting rows were folded behind this reply: 0, or 2 and up. */
  noticeCount: number
}

export interface ReplyEntry {
  kind: 'reply'
  row: Extract<Row, { kind: 'reply' }>
  /** The text to show: no markers, no card, nothing before the final marker. `row.text` has it all. */
  prose: string
  card: GlanceCard | null
  tag: AutoWaitedTag | null
}

export interface RowEntry {
  kind: 'row'
  row: Exclude<Row, { kind: 'reply' }>
  /** "2 of 3" on a counted check-in. */
  badge?: string
  /** This is a decision that the tag of its reply already shows, so a UI may leave it out. */
  onTag?: true
}

export type FoldReason = 'hidden' | 'keep_alive' | 'wait' | 'hibernation' | 'quiet_exchange' | 'notices'

/** One line that opens on the entries behind it. Folds do not nest. */
export interface FoldEntry {
  kind: 'fold'
  reason: FoldReason
  label: string
  /** The `seq` of its first row, by which a UI can remember that it is open. */
  seq: number
  entries: (ReplyEntry | RowEntry)[]
}

/** Every row of a transcript is in exactly one entry, in its stored order. */
export type TranscriptEntry = ReplyEntry | RowEntry | FoldEntry

/** The settings of the same names. */
export interface FoldOptions {
  hideAutoWaitedUnlessFinal?: boolean
  foldAutoWaitNoticesEnabled?: boolean
}
