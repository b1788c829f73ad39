import type { HoldKind } from './hold-kinds.js'
import type { TurnKind, WaitCategory } from './turn-reading.js'

export type { HoldKind }

export type InboxReason = 'question' | 'permission' | 'finished' | 'wait_timeout' | 'error'

export type RequestKind = 'permission' | 'question' | 'plan'

/** Who or what a message to the agent comes from. */
export type MessageKind =
  | 'user'
  | 'agent'
  | 'event'
  | 'probe'
  | 'card_request'
  | 'check_in'
  | 'auto_check_in'
  | 'wake'
  | 'job_ended'
  | 'continue'
  | 'gate'
  | 'notice'

/** What Bide decided, and by which rule. */
export interface Decision {
  outcome: 'hold' | 'probe' | 'surface' | 'rest' | 'archive' | 'continue'
  /** The name of a ladder row, or of the rule outside the ladder that decided. */
  rule: string
  /** Why, in one plain sentence. */
  summary: string
  hold?: HoldKind
  dueAt?: number
  reason?: InboxReason
  detail?: string
  /** How the reply's text was read. Present when the decision ends a turn that had a reply. */
  reading?: TurnKind
  patternId?: string
  category?: WaitCategory
  /** The words that matched, 200 characters at most. */
  matched?: string
  /** Why the scorer counted those words, or which sentence put a hold in doubt. */
  evidence?: string
  /** The `seq` of the reply that was judged. Absent when a deadline or the user caused the decision. */
  replySeq?: number
}

export type RowBody =
  /** A message to the agent, placed where the agent read it. `nudge` is the N of "N of 3". */
  | { kind: 'message'; id: string; from: MessageKind; text: string; hidden: boolean; nudge?: number; sender?: string }
  /** What the agent wrote in the middle of a turn. */
  | { kind: 'text'; text: string; hidden: boolean; subAgent?: boolean }
  /** The last message of a turn, whole, with its markers. */
  | { kind: 'reply'; text: string; hidden: boolean }
  /** `diff` is what it wrote, as a unified diff. */
  | {
      kind: 'tool'
      id: string
      name: string
      summary: string
      state: 'open' | 'done' | 'failed'
      output?: string
      diff?: string
    }
  | { kind: 'request'; id: string; request: RequestKind; text: string }
  /** `rule` is the id of the user's rule that allowed it. */
  | { kind: 'answer'; id: string; allowed: boolean; text: string; by: 'user' | 'policy'; rule?: string }
  | ({ kind: 'decision' } & Decision)
  /** Something that happened around the agent: `topic` is `job`, `failure`, `countdown`, `report`, `stop` and the like. */
  | { kind: 'notice'; topic: string; text: string }
  /** A message of the engine that Bide does not know, kept as it came. */
  | { kind: 'unknown'; raw: string }

/**
 * One row of a transcript. `seq` counts from 1 without gaps, and `turn` numbers the turn that it belongs to or follows.
 * A row can be written again under its `seq`: a tool call when it ends, a `text` when it proves to be the `reply`.
 */
export type Row = { seq: number; at: number; turn: number } & RowBody
