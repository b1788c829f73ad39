import type { Changes, Obstacle, Task, Worktree } from '../../machines/session/task-model.js'
import type { SessionView } from './views.js'

export type * from '../../machines/session/task-model.js'

export interface TaskView extends Task {
  worktree: (Worktree & { phase: 'unmerged' | 'merging' | 'merged' | 'discarded' }) | null
}

/** All that a session's worktree has that its base has not: committed, uncommitted and untracked. */
export interface WorktreeDiff {
  /** The counts of a binary file are null. `from` is the former path of one that was renamed. */
  files: { path: string; from?: string; added: number | null; removed: number | null }[]
  changes: Changes
  /** As `git diff` writes it. Empty if only `stat` was asked for. */
  patch: string
  /** The patch or the list of files was too long, and is only its start. */
  isCut: boolean
  /** The git command that shows it whole. */
  command: string[]
}

/** What became of a merge or a discard that was not refused. */
export interface WorktreeOutcome {
  /** `sent_back`: the base is as it was, and the agent has the conflict, or the output of the check or hook. */
  outcome: 'merged' | 'sent_back' | 'discarded'
  text: string
  session: SessionView
}

export interface ReportRow {
  id: string
  name: string
  group: 'needs_you' | 'failed' | 'passed' | 'merged' | 'going' | 'stopped'
  /** What it asks, why it failed or what it waits for, in 200 characters at most. */
  about: string
  branch: string | null
  /** Null without a worktree. */
  changes: Changes | null
  check: 'passed' | 'failed' | null
  tookMs: number
  costUsd: number | null
  tokens: number
}

/** The sessions that did something since a time, or still need the user or are at work. Each counts whole. */
export interface TaskReport {
  since: number
  /** By group, in the order of `ReportRow.group`, and oldest first. */
  rows: ReportRow[]
  totals: Changes & {
    sessions: number
    tookMs: number
    costUsd: number
    /** Of the sessions whose engine tells no cost. */
    unpricedTokens: number
    /** The ends of turns that Bide held or sent back in place of calling the user. */
    interruptionsSaved: number
  }
}

export function checkOf({ task }: Pick<SessionView, 'task'>): 'passed' | 'failed' | null {
  const last = task?.check?.last
  return last ? (last.passed ? 'passed' : 'failed') : null
}

/** What a session has come to, for those that come after it. An offer counts as finished. */
export function resultOf(session: SessionView): 'succeeded' | Exclude<Obstacle['why'], 'deleted' | 'spent'> {
  const { task, status, state, finishedAt, inbox, snoozed, schedule, control, countdown } = session
  const phase = task?.worktree?.phase
  if (phase === 'discarded') return phase
  if (phase === 'merged') return 'succeeded'
  if (phase === 'merging' || state === 'queued') return 'unfinished'
  if ((inbox ?? snoozed)?.reason === 'error') return 'failed'
  if (typeof finishedAt === 'number') return 'succeeded'
  if (status === 'stopped' || status === 'archived') return 'stopped'
  // It was interrupted, or its item dismissed, and nothing will start it again.
  const isLeft = status === 'resting' && !schedule && !countdown && !session.watches && control === 'bide'
  if (!isLeft || session.decision === null) return 'unfinished'
  return session.decision.reason === 'error' ? 'failed' : 'stopped'
}

/** From its first turn to its end, or to when it began to need the user. */
export function workTimeMs(session: SessionView, now: number): number {
  const { task, createdAt, finishedAt, inbox, updatedAt } = session
  const endedAt = finishedAt ?? inbox?.raisedAt ?? (resultOf(session) === 'unfinished' ? now : updatedAt)
  return Math.max(0, endedAt - (task ? (task.startedAt ?? endedAt) : createdAt))
}
