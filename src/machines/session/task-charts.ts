import { sessionSetup } from './setup.js'

/** A first turn may have to wait for the queue, and then for its worktree. */
export const BEFORE_FIRST_TURN = [
  { guard: 'firstTurnMustQueue', target: '#queued' },
  { guard: 'firstTurnNeedsWorktree', target: '#preparing' },
] as const

export const queued = sessionSetup.createStateConfig({
  id: 'queued',
  description: 'It has no process yet, and waits for a free slot and for the sessions that it comes after.',
  entry: 'enqueue',
  exit: 'dequeue',
  always: { guard: 'noMessageWaits', target: '#resting' },
  on: {
    'queue.told': { actions: 'noteObstacles' },
    'queue.admitted': [
      // It was withdrawn and queued again while the queue's word was on its way.
      { guard: 'hasObstacle' },
      { guard: 'hasWorktree', target: '#preparing' },
      { target: '#running', actions: 'deliverNext' },
    ],
  },
})

const CATCH_UP = { guard: 'passedWhileDown', actions: 'allowCatchUp' } as const

export const preparing = sessionSetup.createStateConfig({
  id: 'preparing',
  description: 'Bide makes its worktree, and runs worktreeSetupCommand there.',
  entry: 'startPreparing',
  exit: 'cancelRun',
  always: { guard: 'noMessageWaits', target: '#resting' },
  on: {
    'worktree.ready': { guard: 'isThisRun', target: '#running', actions: 'deliverNext' },
    'worktree.failed': { guard: 'isThisRun', target: '#surfaced', actions: 'failPreparing' },
    'due.check': [CATCH_UP, { target: '#surfaced', actions: 'timeOutPreparing' }],
  },
})

export const checking = sessionSetup.createStateConfig({
  id: 'checking',
  description: 'The agent says that it is done, and your check runs to see whether it is.',
  exit: 'cancelRun',
  always: { guard: 'userMessageIsNext', target: '#running', actions: 'deliverNext' },
  on: {
    'check.ended': { guard: 'isThisRun', target: '#deciding', actions: 'judgeCheck' },
    'due.check': [CATCH_UP, { target: '#deciding', actions: 'timeOutCheck' }],
  },
})

const REFUSED = { actions: 'refuseForWorktree' } as const
const TAKES_NO_WORK = {
  'user.send': REFUSED,
  'agent.message': REFUSED,
  'user.takeover': REFUSED,
  'user.handoff': REFUSED,
  'user.checkIn': REFUSED,
  'user.schedule': REFUSED,
  'user.merge': REFUSED,
  'user.discard': REFUSED,
} as const

const NEEDS_WORKTREE = [
  { guard: 'hasNoWorktree', actions: 'refuseNoWorktree' },
  { guard: 'isInATerminal', actions: 'refuseInTerminal' },
] as const

export const worktreeChart = sessionSetup.createStateConfig({
  description: 'What has become of the work in its worktree, if it has one.',
  initial: 'unmerged',
  states: {
    unmerged: {
      id: 'unmerged',
      description: 'The work is where the agent left it.',
      on: {
        'task.noted': { actions: 'noteForUser' },
        'worktree.measured': { guard: 'hasWorktree', actions: 'noteChanges' },
        'user.merge': [
          ...NEEDS_WORKTREE,
          { guard: 'hasNotStarted', actions: 'refuseUnstarted' },
          { guard: 'isStopping', actions: 'refuseWhileStopping' },
          { guard: 'isAtWork', actions: 'refuseBusyMerge' },
          { target: '#merging', actions: 'startMerge' },
        ],
        'user.discard': [...NEEDS_WORKTREE, { target: '#discarded', actions: 'discard' }],
      },
    },
    handedIn: {
      description: 'The agent is given no more to do there.',
      initial: 'merging',
      on: TAKES_NO_WORK,
      states: {
        merging: {
          id: 'merging',
          description: 'Bide commits the work, checks it together with its base, and moves the base.',
          on: {
            'merge.landed': { target: 'merged', actions: 'landMerge' },
            'merge.failed': { target: '#unmerged', actions: 'failMerge' },
          },
        },
        merged: { id: 'merged', description: 'The base has the work, and the worktree is removed.' },
        discarded: { id: 'discarded', description: 'The worktree is removed, and a ref keeps the work for 30 days.' },
      },
    },
  },
})
