import type { Decision, Row } from '../../detect/transcript-row.js'
import type { EngineCapabilities, Json, Request } from '../../machines/engine-event.js'
import type {
  Card,
  Countdown,
  DeadlineKind,
  Hold,
  InboxItem,
  Job,
  MailboxMessage,
  Notification,
  Origin,
  Permissions,
  Schedule,
  Status,
  WaitCall,
  WaitCondition,
  Watch,
} from '../../machines/session/model.js'
import type { Action } from './params.js'
import type { Settings } from './settings.js'
import type { TaskView } from './task-views.js'

export type * from '../../machines/session/model.js'
export type * from '../../detect/transcript-row.js'

export const STATUSES = [
  'running',
  'held',
  'probing',
  'nudged',
  'surfaced',
  'resting',
  'stopped',
  'archived',
  'queued',
  'checking',
] as const

/** The statuses in which a session's agent or deadline needs a supervisor. */
export const AT_WORK = ['running', 'held', 'probing', 'nudged', 'queued', 'checking'] as const

/** Something that the user can do now: call `action` with `params`, and with what it `needs` from the user. */
export interface Choice {
  action: Action
  /** They name the very item, request, card or message, so that a choice that is out of date is refused. */
  params: Record<string, string | number>
  /** For its button. */
  label: string
  /** The parameter that the user must add, such as `text`, `answers` or `until`. `schedule` stands for an interval or a cron line. */
  needs?: string
}

/** A session as every UI sees it. Times are in ms since the epoch. */
export interface SessionView {
  id: string
  name: string
  engine: string
  cwd: string
  /** The fleet host that owns it. Absent on one machine. */
  host?: string
  createdAt: number
  updatedAt: number
  status: Status
  /** The path of the chart's active state, such as `nudged.second`. */
  state: string
  /** That state in plain words. */
  description: string
  /** What the session would take now. */
  choices: Choice[]
  /** Null while it is snoozed. */
  inbox: InboxItem | null
  /** The item while it is snoozed. */
  snoozed: InboxItem | null
  snoozedUntil: number | null
  /** The open requests, oldest first. The first one is the inbox item. */
  requests: Request[]
  cards: Card[]
  hold: Hold | null
  /** The N of "N of 3", during the turn of a counted check-in. */
  nudge: number | null
  /** The wait under way, with its counted check-ins of each sort. Its limits count from `renewedAt`, after Keep waiting. */
  waiting: { since: number; renewedAt?: number; on: string; nudges: number; inboxCheckIns: number } | null
  /** The last decision, with its rule. */
  decision: (Decision & { at: number }) | null
  /** What happens next and when, soonest first. These are the deadlines that the timer uses. */
  next: { kind: DeadlineKind; dueAt: number; text: string }[]
  /** The user's and other agents' messages that the agent has not read, and drafts. Long ones are cut here. */
  mailbox: MailboxMessage[]
  jobs: Job[]
  waitCall: WaitCall | null
  /** What the user has set with `wake`. Absent when there is none. */
  watches?: Watch[]
  countdown: Countdown | null
  schedule: Schedule | null
  reportsTo: string | null
  permissions: Permissions
  /** Where its latest turn came from, which decides where the outcome is signalled. */
  origin?: Origin
  control: 'bide' | 'attached' | 'takeover'
  capabilities: EngineCapabilities
  enginePid: number | null
  /** Null when the engine reports no cost, and then the spend cap cannot apply. */
  costUsd: number | null
  /** The part of the cost that automatic turns caused. */
  automaticCostUsd: number | null
  tokens: number
  /** This session's own settings. */
  settings: Record<string, Json>
  rowCount: number
  /** The row of the latest reply that is not hidden. */
  lastReplySeq: number | null
  /** Null if it has no worktree or check, and was never queued. */
  task: TaskView | null
  /** When it last finished, with its check passed. Null from its next turn on. */
  finishedAt: number | null
  /** How many ends of its turns were held or sent back in place of calling the user. */
  spared: number
}

/** `next` is the `cursor` of the following page, or null on the last. */
export interface Page<Item> {
  items: Item[]
  next: string | null
}

export interface SearchHit {
  session: SessionView
  /** The row that has the most of the words. Null if only the name, the folder or an unread message has any. */
  seq: number | null
  /** The text around the first of them, as one line. */
  excerpt: string
}

export interface AuditRow extends Decision {
  id: number
  at: number
  sessionId: string
  /** Blank once the session is deleted. */
  sessionName: string
  /** The first 500 characters of the reply. */
  replyStart: string
  mark: { verdict: 'good' | 'bad'; reason: string; at: number } | null
}

export interface AuditTotals {
  total: number
  holds: number
  probes: number
  surfaces: number
  good: number
  bad: number
}

export interface AuditExport {
  version: 1
  exportedAt: string
  totalVerdicts: number
  good: number
  bad: number
  /** Marks whose row could not be read. */
  droppedOrphans: number
  verdicts: AuditRow[]
}

export interface CommandView {
  id: string
  /** The session's id. */
  session: string
  /** As typed, or the process's own arguments if Bide did not see it typed. */
  command: string
  pids: number[]
  leftover: boolean
  startedAt: number
  cpuShare: number | null
  memoryMb: number | null
}

/** One live actor. `id` is its path, such as `root/s1/hold`, and stays the same through a restart. */
export interface ActorView {
  id: string
  parent: string | null
  /** The id of its chart. */
  machine: string
  /** XState's state value. */
  value: Json
  /** Long texts in it are cut. */
  context: Json
}

/** One committed step of a session or a command watch, with its children. */
export interface Step {
  /** The id of the session or command. */
  owner: string
  seq: number
  at: number
  /** Long texts in it are cut. */
  event: { type: string; [key: string]: Json }
  /** After the step, the owner's actor first. */
  actors: ActorView[]
  /** Each transition taken, by the ids of XState's state nodes. `event` is empty for an eventless one. */
  transitions: { actor: string; source: string; event: string; index: number; targets: string[] }[]
  rule: string | null
  /** The session's settings in this step, where they were not the defaults, and without free texts such as addresses. */
  settings?: Record<string, Json>
  /** It stands for `count` steps of `activity` in a row, from the time `since` to `at`, and replaces the one before it. */
  run?: { count: number; since: number }
}

export type BideEvent =
  /** The first event of a subscription that cannot catch up: the newest sessions. `list` gives the rest. */
  | { type: 'snapshot'; seq: number; sessions: Page<SessionView> }
  /** One commit: the session after it, and the rows that it wrote or wrote again. */
  | { type: 'session'; seq: number; session: SessionView; rows: Row[] }
  | { type: 'removed'; seq: number; id: string }
  | { type: 'settings'; settings: Settings }
  /** The local signal, for a bell, a tab's title or a browser's notification. Null withdraws it. */
  | { type: 'attention'; signal: Notification | null }

/** A transition that leaves an active state, named as in a `Step`. */
export interface WayOut {
  source: string
  event: string
  index: number
  /** Whether its event would take it now. Null if that depends on what the event brings. */
  open: boolean | null
  /** Why not: its guard fails, another transition comes first, its deadline is not set, or the event would be refused. */
  shut?: 'guard' | 'outranked' | 'unarmed' | 'refused'
  /** When its event comes by itself. */
  dueAt?: number
}

/** Why an actor is where it is, what happens next, and how it can leave. */
export interface Explanation {
  /** The last decision of its session, if it is or belongs to one. */
  decision: SessionView['decision']
  /** Soonest first. */
  next: { dueAt: number; text: string }[]
  waysOut: WayOut[]
}

/** One thing that is watched for a session. */
export interface WatchView {
  id: string
  /** The agent's `wait`, or the user's `wake`. */
  by: 'agent' | 'user'
  until: WaitCondition
  /** Finishes the sentence "It waits until …". */
  what: string
  /** What the last look found. */
  seen: string | null
  lookedAt: number | null
  /** Null during a look, and for what is noticed as it happens. */
  nextLookAt: number | null
  /** The id of the actor that looks, for `history`. Sessions that watch the same thing have the same. */
  actor: string | null
}
