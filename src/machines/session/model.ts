import type { CardKind } from '../../detect/need-kinds.js'
import type { HoldKind, InboxReason, MessageKind } from '../../detect/transcript-row.js'
import type { WaitCondition } from '../../detect/wait-condition.js'
import type { Json } from '../engine-event.js'

export type Status =
  'running' | 'held' | 'probing' | 'nudged' | 'surfaced' | 'resting' | 'stopped' | 'archived' | 'queued' | 'checking'

export type Permissions = 'ask' | 'deny' | 'allow'

/** `local` is a client on this machine; `remote` is a schedule, another agent or a remote channel. */
export type Origin = 'local' | 'remote'

/** The `seen` of an answer that was given with no item in view. */
export const NOTHING_SEEN = 'nothing'

export interface InboxItem {
  /** No other item or card of its session ever has it. An answer gives it as `seen`. */
  key: string
  reason: InboxReason
  /** `plan` or `offer` for a question; `silent`, `idle`, `stalled` or `handed_back` for a time-out; the kind of an error. */
  detail: string | null
  /** What the user reads. A long reply is cut at its start; `replySeq` names the row that has it whole. */
  text: string
  replySeq: number | null
  /** Replies before this one that a hold kept from the user. */
  earlier?: string
  raisedAt: number
  snoozedUntil: number | null
}

export type { CardKind }

export interface Card {
  /** The kind itself, but the command's id for one that is about a command. A newer card replaces the one with its id. */
  id: string
  /** As an item's: a card that replaces this one has another. */
  key: string
  kind: CardKind
  text: string
  raisedAt: number
  /** For a `runaway` or a `needs_input`: the command as typed. */
  command?: string
  /** For an `approval`: what approving it changes. */
  change?: { name: string; value: Json }
}

export interface Hold {
  kind: HoldKind
  windowMs: number
  dueAt: number
  /** What it waits on, in a few words. */
  on: string
}

export interface Job {
  id: string
  description: string
  kind: string
  service: boolean
  found: boolean
  toolCallId: string | null
  startedAt: number
  /** The number of the turn that started it. */
  turn: number
}

export interface MailboxMessage {
  id: string
  from: MessageKind
  text: string
  /** `pending` can be taken back; `handed` awaits the engine's receipt; a `draft` is not sent. */
  state: 'pending' | 'handed' | 'draft'
  /** Although it is `handed`, its engine can still be asked to drop it. */
  mayTakeBack?: boolean
  sentAt: number
  /** The session that sent it, by name. */
  sender?: string
}

export interface Schedule {
  /** One of `everyMs` and `cron` is set. */
  everyMs: number | null
  cron: string | null
  timeZone: string | null
  prompt: string
  nextAt: number
}

export type { WaitCondition }

/** A condition that the user has set with `wake`. */
export interface Watch {
  id: string
  until: WaitCondition
  /** What the agent is told to do when it is met. */
  prompt: string | null
  startedAt: number
  /** When it is given up, and the user is told. */
  dueAt: number
  /** What the last look found. */
  seen?: string
}

/** A call of the `wait` tool. */
export interface WaitCall {
  callId: string
  reason: string
  startedAt: number
  dueAt: number
  until: WaitCondition | null
}

export interface Countdown {
  callId: string
  phase: 'asking' | 'approved' | 'counting' | 'running'
  reason: string
  command: string
  delayMs: number
  dueAt: number | null
}

export type DeadlineKind =
  | 'schedule'
  | 'longWait'
  | 'waitLimit'
  | 'waitTool'
  | 'waitHandOver'
  | 'watch'
  | 'hold'
  | 'probe'
  | 'droppedSignal'
  | 'stall'
  | 'jobEnded'
  | 'inboxCheckIn'
  | 'snooze'
  | 'countdown'
  | 'cancel'
  | 'check'
  | 'park'

export interface Deadline {
  kind: DeadlineKind
  dueAt: number
}

export interface Notification {
  /** The same when a notification is sent again after a crash. */
  id: string
  sessionId: string
  sessionName: string
  level: 'news' | 'demand'
  /** The inbox item's reason, or the card's kind. */
  about: InboxReason | CardKind
  /** The agent's own words, to be passed on as data. */
  text: string
  origin: Origin
}
