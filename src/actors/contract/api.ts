import type { AllowRule } from '../../detect/allow-rule.js'
import type { TurnKind } from '../../detect/turn-reading.js'
import type { Json } from './engine.js'
import type { Action, Params } from './params.js'
import type { ChannelInvitation, PhoneView } from './phone.js'
import type { Settings } from './settings.js'
import type { WorktreeDiff, TaskReport, WorktreeOutcome } from './task-views.js'
import type {
  ActorView,
  AuditExport,
  AuditRow,
  AuditTotals,
  BideEvent,
  CommandView,
  Explanation,
  MailboxMessage,
  Page,
  Row,
  SearchHit,
  SessionView,
  Status,
  Step,
  WatchView,
} from './views.js'

/**
 * The result of each action. One that changes a session resolves after the commit, with the session as committed, and
 * `stop` and `archive` only once its processes are gone.
 */
export type Results = { [Name in Action]: Name extends keyof OtherResults ? OtherResults[Name] : SessionView }

/** The results that are not a session. @public The bridge's schema is made from it. */
export interface OtherResults {
  /** The receipt. `next_turn` says that this engine takes no input during a turn, and `after_request` that the message waits for the answer to a request that was not `seen`. */
  send: {
    id: string
    delivery: 'now' | 'next_step' | 'next_turn' | 'after_request' | 'answer' | 'repeat'
    session: SessionView
  }
  /** Approves a permission, and makes a rule that allows it from now on, also where it is already asked for. */
  alwaysAllow: AllowRule
  /** Oldest first. */
  rules: AllowRule[]
  revokeRule: AllowRule
  /** Takes a pending message back as a draft, or discards a draft that is named. */
  unsend: MailboxMessage
  /** The receipt. `kept` says that it waits until the user has answered, or dealt with an error. */
  event: { id: string; delivery: 'now' | 'next_step' | 'next_turn' | 'kept' | 'repeat' }
  /** The key with which `POST /events` reaches this session. It stays the same until it is revoked, which gives null. */
  eventKey: { key: string | null }
  /** What is watched for the session, what was last seen, and when the next look is. */
  watches: WatchView[]
  /** Deletes a stopped or archived session. Its audit rows stay. */
  remove: { id: string }
  /** Deletes the stopped and archived sessions that have not changed for so long. `kept` are those that refused. */
  prune: {
    pruned: { id: string; name: string; updatedAt: number }[]
    kept: { id: string; name: string; why: string }[]
  }
  /** Gives the store's freed space back to the disk, while all else goes on. */
  compact: { bytesBefore: number; bytes: number }
  /** A consistent copy of the store, with the sessions' environments. */
  backup: { file: string }
  /** The sessions, in the order of the tasks. */
  batch: { sessions: SessionView[] }
  diff: WorktreeDiff
  /** Resolves when it has ended. What only the user can mend is an error with the code `refused`. */
  merge: WorktreeOutcome
  discard: WorktreeOutcome
  report: TaskReport
  /** Closes the engine and pauses automatic turns until `handBack`. */
  takeover: { command: string[]; cwd: string }
  /** Newest first. */
  list: Page<SessionView>
  /** Of this host, newest first. A page reads a bounded number of rows, so one can be short and still have a `next`. */
  search: Page<SearchHit>
  /** Oldest first. A page of very large rows is shorter than `limit`, but never empty while rows remain. */
  transcript: { rows: Row[]; rowCount: number }
  /** `schema` is a JSON Schema with each setting's default, range and description. `overrides` are what flags and variables gave the daemon, which outrank the config file at each start. */
  settings: { values: Settings; schema: Json; overrides?: Partial<Settings> }
  /** Sends that notifier one test, and rejects with the cause if it fails. */
  testNotifier: null
  configure: { values: Settings }
  /** Newest first. A filter reads a bounded number of rows for a page, so one can be short and still have a `next`. */
  audit: Page<AuditRow> & { totals: AuditTotals }
  markAudit: AuditRow
  exportAudit: AuditExport
  /** The stored turns that today's rules read differently. */
  replayAudit: Page<{ row: AuditRow; was: TurnKind; now: TurnKind }> & { checked: number }
  commands: CommandView[]
  stopCommand: { outcome: 'stopped' | 'gone' | 'partial'; text: string }
  fullCheckCost: Json
  focus: null
  phone: PhoneView
  addChannel: ChannelInvitation
  /** Sends a message whose button proves the way back. */
  testChannel: PhoneView
  removeChannel: PhoneView
  /** A link that signs one browser in as a device. */
  pair: { url: string; expiresAt: number }
  revokeDevice: PhoneView
  away: PhoneView
  status: {
    now: number
    startedAt: number
    sessions: Record<Status, number>
    inbox: number
    loaded: number
    engines: number
    /** The size of the store's file. */
    storeBytes: number
    /** What this host's sessions have cost, deleted ones too. */
    costUsd?: { today: number; total: number }
    /** Damaged records and other trouble, in words. */
    problems: string[]
    hosts?: { name: string; lost: boolean; seenAt: number }[]
  }
  /** Empties the `problems` of `status`, but for those that still go on. A damaged record stays set aside. */
  clearProblems: null
  engines: { name: string; installed: boolean }[]
  /** The real machines' definitions, as XState's `toJSON` gives them, by chart id. */
  charts: Record<string, Json>
  actors: ActorView[]
  explain: Explanation
  /** Oldest first. Only the latest steps are kept. */
  history: Step[]
}

type Method<Name extends Action> =
  Record<never, never> extends Params<Name>
    ? (params?: Params<Name>) => Promise<Results[Name]>
    : (params: Params<Name>) => Promise<Results[Name]>

export type Actions = { [Name in Action]: Method<Name> }

/** What a supervisor and a client both offer. Every action rejects with a `BideError`. */
export interface Bide extends Actions {
  /**
   * Gives a snapshot, then each commit in order. With `after`, the `seq` of the last event seen, it gives what was
   * missed instead, also across a restart, or a snapshot if that is too long ago. Returns its cancel.
   */
  subscribe(listener: (event: BideEvent) => void, options?: { after?: number }): () => void
  /** Gives each committed step of every actor from now on. Returns its cancel. */
  watchSteps(listener: (step: Step) => void): () => void
  /** Lets go, and leaves the agents running. */
  close(): Promise<void>
}

export interface Supervisor extends Bide {
  /** Resolves when nothing is left to commit or to act on. With a manual clock, await it after each step. */
  settled(): Promise<void>
}
