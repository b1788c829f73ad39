import type { Decision, MessageKind } from '../../detect/transcript-row.js'
import type { TurnKind } from '../../detect/turn-reading.js'
import type { EngineCapabilities, Json, Picture, Request } from '../engine-event.js'
import type { Verdict } from './events.js'
import type {
  Card,
  CardKind,
  Countdown,
  Hold,
  InboxItem,
  Job,
  MailboxMessage,
  Origin,
  Permissions,
  Schedule,
  WaitCall,
  Watch,
} from './model.js'
import type { Task } from './task-model.js'

/** The settings that the charts read. */
export interface SessionSettings {
  waitingDetectorEnabled: boolean
  waitConfirmEnabled: boolean
  waitCardConfirmEnabled: boolean
  inboxAutoCheckInEnabled: boolean
  longWaitCardEnabled: boolean
  hibernationEnabled: boolean
  resumeAfterRateLimit: boolean
  autoNudgeEnabled: boolean
  glanceCardsEnabled: boolean
  waitingPeriodMinutes: number
  keepWaitingMinutes: number
  inboxAutoCheckInMultiple: number
  maxWaitHours: number
  parkIdleEngineMinutes: number
  maxUnattendedUsd: number | null
  maxSessionUsd: number | null
  maxSessionTokens: number | null
  maxDailyUsd: number | null
  /** Not a setting: all the sessions together have cost more than `maxDailyUsd` today. */
  dayIsSpent?: boolean
  maxRunning: number | null
  checkTimeoutMinutes: number
  mutedCards: CardKind[]
  timeScale: number
}

export interface Letter extends MailboxMessage {
  origin: Origin
  /** How many times it has been handed to an engine. */
  attempt?: number
  /** The N of a counted check-in. */
  nudge?: number
  release?: boolean
  /** It may be read in mid-turn, although it is not the user's. */
  urgent?: boolean
  /** Its delivery failed for good, so it waits for the user's next message instead of trying for ever. */
  stuck?: boolean
  images?: Picture[]
}

export interface Turn {
  number: number
  openedBy: MessageKind | 'engine'
  /** The user opened it, or wrote during it. */
  byUser: boolean
  /** The id of the message that opened it. */
  opener: string | null
  /** When its silence counts as a stall. */
  stallAt: number
  /** The agent's latest message, and its row. */
  said: { text: string; seq: number; final: boolean } | null
  /** Of the turn's earlier whole replies: a question that is unanswered, and a wait whose job has not ended. */
  asked?: { text: string; at: number }
  awaits?: string
  /** When the turn counts as ended although the engine never said so. */
  droppedAt: number | null
  /** When an engine that ignores a cancel is restarted. */
  cancelAt: number | null
  /** The engine's own wake-up, if this turn set it. */
  wakeAt: number | null
  /** The hold that it interrupted. */
  interruptedHold: Hold | null
  released: boolean
}

/** A turn that has ended, while its outcome is still open. */
export interface EndedTurn {
  turn: Turn
  text: string
  replySeq: number | null
  cardAsked: boolean
  opinion: TurnKind | null
}

export interface Probe {
  purpose: 'wait' | 'card'
  original: EndedTurn
  dueAt: number
}

/** Everything from a session's first probe or hold until it is over. */
export interface Wait {
  startedAt: number
  /** When the user last chose Keep waiting, from which its limits count. */
  renewedAt?: number
  /** Null once it has passed. */
  longWaitAt: number | null
  limitAt: number | null
  idleSince: number
  probed: boolean
  inboxCheckIns: number
  /** Every check-in of this wait, counted or not. */
  checkIns: number
  checkedInSinceWork: boolean
  missedWakeChecked: boolean
  on: string
}

/** How a call of the `wait` tool returned. */
export type WaitEnding = 'elapsed' | 'message' | 'condition' | 'stopped' | 'handed_over' | 'failed' | 'denied'

export interface OpenRequest extends Request {
  key: string
  raisedAt: number
  snoozedUntil: number | null
  /** Raised by `countdown_start`, not by the engine. */
  countdown?: boolean
  /** Raised by `wait`, for its condition. */
  watch?: boolean
}

export interface TaskContext extends Task {
  /** The check, or the making of the worktree, that is under way. */
  run: { id: string; dueAt: number } | null
  /** What the last turn leads to if the check passes. */
  verdict: Verdict | null
  /** Stands for the files as the last check left them. */
  checkedFiles: string | null
}

export function newTask({ after = [], check = null, worktree = null }: Partial<Task> = {}): TaskContext {
  return { after, obstacles: [], startedAt: null, check, worktree, run: null, verdict: null, checkedFiles: null }
}

/** A session's data. What mode it is in is the chart's to say. */
export interface SessionContext {
  id: string
  name: string
  engine: string
  cwd: string
  createdAt: number
  updatedAt: number
  permissions: Permissions
  reportsTo: string | null
  overrides: Record<string, Json>
  capabilities: EngineCapabilities
  enginePid: number | null
  conversationId: string | null
  /** It outranks the model that the session began with. */
  model?: string
  /** The engine's process has another model, so it is replaced once that loses nothing. */
  engineIsStale?: true
  /** The conversation before a handoff, until the new agent has read it. */
  digest?: string
  /** Those that were installed when it last met a rate limit. */
  otherEngines?: string[]
  origin: Origin

  turns: number
  rows: number
  serial: number
  turn: Turn | null
  /** What the engine may still send of a turn that Bide has already closed. */
  late: { probe: boolean; text: string | null } | null
  /** `aside`: it is a sub-agent's, or it outlived its turn. */
  openTools: { id: string; seq: number; at: number; turn: number; name: string; summary: string; aside: boolean }[]
  wait: Wait | null
  /** The item, or while a request is open the item that it displaced. */
  item: InboxItem | null
  inboxCheckInAt: number | null
  requests: OpenRequest[]
  cards: Card[]
  mailbox: Letter[]
  jobs: Job[]
  /** The latest few, for check-ins. `told` once the agent has had a turn since. */
  endedJobs: { description: string; how: string; told: boolean }[]
  /** When to tell the agent that its last job ended; `turnEnd` if it ended during a turn or probe. */
  jobEndedAt: number | 'turnEnd' | null
  ownWakeAt: number | null
  schedule: Schedule | null
  /** `handOverAt` is when the call must return early, and `seen` what the last look at its condition found. */
  waitCall: (WaitCall & { handOverAt: number | null; seen?: string }) | null
  waitResult: { callId: string; ended: WaitEnding; waitedMs: number; saw?: string } | null
  watches: Watch[]
  /** Finished replies that a hold has kept from the user. */
  keptBack: EndedTurn[]
  countdown: Omit<Countdown, 'phase'> | null
  countdownAnswer: { callId: string; allowed: boolean; text: string } | null
  /** When an engine that stays idle is closed. */
  parkAt: number
  failures: number
  agentDeliveries: number
  /** The user has been told why automatic turns wait. */
  blockNoted: boolean
  usage: { costUsd: number; automaticCostUsd: number; unattendedUsd: number; tokens: number }
  decision: (Decision & { at: number }) | null
  lastReplySeq: number | null
  task: TaskContext | null
  /** When it last finished, with its check passed. Null from its next turn on. */
  finishedAt: number | null
  /** How many ends of its turns were held or sent back in place of calling the user. */
  spared: number
}

export type Identity = Pick<
  SessionContext,
  'id' | 'name' | 'engine' | 'cwd' | 'permissions' | 'reportsTo' | 'overrides' | 'capabilities'
> & { task?: TaskContext | null }

export function newSession(identity: Identity, now: number): SessionContext {
  return {
    ...identity,
    createdAt: now,
    updatedAt: now,
    enginePid: null,
    conversationId: null,
    origin: 'local',
    turns: 0,
    rows: 0,
    serial: 0,
    turn: null,
    late: null,
    openTools: [],
    wait: null,
    item: null,
    inboxCheckInAt: null,
    requests: [],
    cards: [],
    mailbox: [],
    jobs: [],
    endedJobs: [],
    jobEndedAt: null,
    ownWakeAt: null,
    schedule: null,
    waitCall: null,
    waitResult: null,
    watches: [],
    keptBack: [],
    countdown: null,
    countdownAnswer: null,
    parkAt: now,
    failures: 0,
    agentDeliveries: 0,
    blockNoted: false,
    usage: { costUsd: 0, automaticCostUsd: 0, unattendedUsd: 0, tokens: 0 },
    decision: null,
    lastReplySeq: null,
    task: identity.task ?? null,
    finishedAt: null,
    spared: 0,
  }
}
