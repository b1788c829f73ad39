import { newTask } from '../../src/machines/session/context.js'
import type { Move } from './session-moves.js'
import type { Walk } from './walk-session.js'

const check = { command: 'npm test', attempts: 3, failures: 0, last: null }
const worktree = {
  repository: '/r',
  folder: '/w',
  branch: 'bide/w',
  base: 'main',
  changes: null,
  range: null,
  note: null,
}
const FIRST_TURN: Move[] = ['send', 'ready', 'read']
const WORKED: Move[] = ['send', 'prepared', 'ready', 'read']
const settings = { parkIdleEngineMinutes: 1440 }

export const TASK_WALKS: Record<string, Walk> = {
  'the queue': {
    moves: ['send', 'unsend', 'blocked', 'unblocked', 'admit', 'dismiss', 'snooze', 'stop', 'suspend', 'gone', 'tick'],
    settings: { ...settings, maxRunning: 1 },
    tells: ({ item, turns }) => [item?.detail, Boolean(item?.snoozedUntil), turns > 0],
  },
  'the making of a worktree': {
    moves: [
      'send',
      'unsend',
      'unblocked',
      'admit',
      'prepared',
      'setupFails',
      'merge',
      'suspend',
      'gone',
      'tick',
      'jump',
    ],
    identity: { task: newTask({ worktree, after: ['a'] }) },
    settings,
    tells: ({ item, turns, task }) => [item?.detail, turns > 0, task?.obstacles.length],
  },
  'a check': {
    moves: [
      'finished',
      'question',
      'archive',
      'checkPasses',
      'checkFails',
      'checkFailsAlike',
      'send',
      'read',
      'agentMessage',
      'selfWake',
      'permission',
      'approve',
      'exit',
      'suspend',
      'gone',
      'tick',
      'jump',
    ],
    from: FIRST_TURN,
    identity: { task: newTask({ check }) },
    settings,
    tells: ({ item, task }) => [item?.reason, Math.min(task!.check!.failures, 2)],
  },
  'a merge and a discard': {
    moves: [
      'finished',
      'measured',
      'noted',
      'merge',
      'discard',
      'landed',
      'conflict',
      'mergeRefused',
      'send',
      'agentMessage',
      'takeover',
      'handoff',
      'checkIn',
      'schedule',
      'stop',
      'gone',
    ],
    from: WORKED,
    identity: { task: newTask({ worktree }) },
    settings,
    regions: ['worktree', 'control'],
    tells: () => [],
  },
  'a merge with no worktree': { moves: ['merge', 'discard'], tells: () => [] },
  'the cap on a whole session': {
    moves: ['spend', 'cancelled', 'finished', 'question', 'permission', 'send', 'tick'],
    from: FIRST_TURN,
    settings: { ...settings, maxSessionUsd: 1 },
    tells: ({ item, usage }) => [item?.reason, usage.costUsd > 1],
  },
}
