import { type ChartContext, present } from './draft.js'
import type { ChartEvent } from './events.js'
import { sessionSetup } from './setup.js'
import { BEFORE_FIRST_TURN, checking, preparing, queued } from './task-charts.js'
import { extendedHold } from './wait.js'

const NEXT_MESSAGE = [
  { guard: 'messageIsNext', target: '#running', actions: 'deliverNext' },
  { guard: 'mailIsBlocked', target: '#surfaced', actions: 'raiseBlockedMail' },
] as const

/** With no turn open, a lost engine changes no status until it has failed three times. */
const LOST_ENGINE = {
  failed: { guard: 'mayReconnect', actions: 'reconnect' },
  'process.exited': [
    { guard: 'engineWasIdle', actions: 'forgetIdleEngine' },
    { guard: 'mayReconnect', actions: 'reconnect' },
  ],
} as const

const holdInput = ({
  context,
  event,
}: {
  context: ChartContext
  event: ChartEvent
}): ReturnType<typeof extendedHold> => (event.type === 'verdict.hold' ? event.hold : extendedHold(context))

const held = sessionSetup.createStateConfig({
  id: 'held',
  description: 'It waits quietly until the window ends, and you are not called.',
  invoke: {
    id: 'hold',
    src: 'hold',
    input: holdInput,
    onDone: [
      {
        description: 'Bide tells it to continue',
        guard: 'waitsOutARateLimit',
        target: '#running',
        actions: 'continueAfterRateLimit',
      },
      { description: 'Bide checks in', guard: 'owesCheckIn', target: '#uncounted', actions: 'sendCheckIn' },
      { description: 'Bide checks in (1 of 3)', guard: 'owesFirstNudge', target: '#first', actions: 'sendNudge' },
      { description: 'Bide checks in (2 of 3)', guard: 'owesSecondNudge', target: '#second', actions: 'sendNudge' },
      { description: 'Bide checks in (3 of 3)', guard: 'owesThirdNudge', target: '#third', actions: 'sendNudge' },
      {
        description: 'it times out, and the wait is handed back to you',
        guard: 'checkInsAreSpent',
        target: 'surfaced',
        actions: 'handBack',
      },
      { description: 'it times out, and Bide calls you', target: 'surfaced', actions: 'raiseWaitTimeout' },
    ],
  },
  always: [
    { guard: 'waitIsOverdue', target: 'surfaced', actions: 'handBack' },
    { guard: 'holdIsUnaffordable', target: 'surfaced', actions: 'raiseSpendCap' },
  ],
  // It also ends as `idle` does, with the next message, and as any status does: see `statusChart.on`.
  on: {
    'due.hold': { actions: 'endHoldWindow' },
    activity: { actions: 'stirHold' },
    'machine.slept': { actions: ['discountSleep', 'delayHold'] },
    'job.started': { guard: 'lastJobIsAService', target: '#deciding', actions: ['noteJobStart', 'judgeKeptBack'] },
    'user.checkIn': { target: '#running', actions: 'sendUserCheckIn' },
  },
})

const idle = sessionSetup.createStateConfig({
  id: 'idle',
  description: 'No turn is under way. The next message starts one.',
  initial: 'resting',
  always: [...BEFORE_FIRST_TURN, ...NEXT_MESSAGE],
  on: LOST_ENGINE,
  states: {
    resting: { id: 'resting', description: 'It is idle, and needs nobody.', on: { 'item.raised': 'surfaced' } },
    surfaced: {
      id: 'surfaced',
      description: 'It has an item in your inbox, which stays there until you act.',
      always: { guard: 'timeOutIsOverdue', actions: 'handBack' },
      on: {
        'user.dismiss': { target: 'resting', actions: 'clearItem' },
        'user.keepWaiting': { guard: 'waitTimedOut', target: 'held', actions: 'keepWaiting' },
        'user.checkIn': { guard: 'waitTimedOut', target: '#running', actions: 'sendUserCheckIn' },
        'due.inboxCheckIn': [
          { guard: 'overSpendCap', actions: 'raiseSpendCap' },
          { guard: 'hadNoInboxCheckIn', target: '#first', actions: 'sendInboxCheckIn' },
          { guard: 'hadOneInboxCheckIn', target: '#second', actions: 'sendInboxCheckIn' },
          { target: '#third', actions: 'sendInboxCheckIn' },
        ],
      },
    },
    held,
    queued,
    preparing,
    checking,
  },
})

const turn = sessionSetup.createStateConfig({
  description: 'How the turn is going.',
  initial: 'open',
  always: { guard: 'turnCanReadMail', actions: 'handToOpenTurn' },
  on: {
    activity: { target: '.open', actions: 'restartStall' },
    'turn.unblocked': { target: '.open', actions: 'restartStall' },
    'user.interrupt': { target: '.cancelling', actions: 'interrupt' },
    usage: { guard: 'passesSessionCap', target: '.cancelling', actions: ['noteUsage', 'interrupt'] },
  },
  states: {
    open: {
      id: 'open',
      description: 'The agent has been heard from lately.',
      on: { 'due.stall': { target: 'stalled', actions: 'raiseStall' } },
    },
    stalled: {
      id: 'stalled',
      description: 'The turn has been silent for too long. Nothing was stopped, and any output takes this back.',
      on: {
        'user.send': { target: 'open', actions: 'restartStall' },
        'user.dismiss': { guard: 'hasItem', target: 'open', actions: ['restartStall', 'clearItem'] },
        'user.checkIn': [
          { guard: 'checkInCannotBeRead', actions: 'queueUserCheckIn' },
          { guard: 'waitTimedOut', target: 'open', actions: 'sendUserCheckIn' },
        ],
        'user.keepWaiting': { guard: 'waitTimedOut', target: 'extended', actions: 'keepWaiting' },
      },
    },
    extended: {
      id: 'extended',
      description: 'The turn is silent, and you chose to keep waiting for it.',
      invoke: {
        id: 'hold',
        src: 'hold',
        input: holdInput,
        onDone: { description: 'it times out, and Bide calls you', target: 'stalled', actions: 'raiseStall' },
      },
      always: [
        { guard: 'overSpendCap', target: '#surfaced', actions: 'raiseSpendCap' },
        { guard: 'waitIsOverdue', target: 'stalled', actions: 'raiseStall' },
      ],
      on: {
        'due.hold': { actions: 'endHoldWindow' },
        'machine.slept': { actions: ['discountSleep', 'delayHold'] },
        'turn.unblocked': {},
        'user.send': { target: 'open', actions: 'restartStall' },
        'user.checkIn': [
          { guard: 'turnCannotRead', target: 'stalled', actions: 'queueUserCheckIn' },
          { target: 'open', actions: 'sendUserCheckIn' },
        ],
      },
    },
    cancelling: {
      id: 'cancelling',
      description: 'You interrupted the turn, and the engine has yet to end it.',
      on: { activity: { actions: 'restartStall' }, 'turn.unblocked': { actions: 'restartStall' } },
    },
  },
})

const working = sessionSetup.createStateConfig({
  id: 'working',
  description: 'A turn is under way.',
  type: 'parallel',
  states: {
    cause: {
      description: 'What the turn is for.',
      initial: 'running',
      states: {
        running: { id: 'running', description: 'The agent is at work.' },
        nudged: {
          description: 'The agent answers an automatic check-in.',
          initial: 'uncounted',
          states: {
            uncounted: { id: 'uncounted', description: 'The agent answers a check-in that its hold was owed.' },
            first: { id: 'first', description: 'The agent answers the first of three check-ins.' },
            second: { id: 'second', description: 'The agent answers the second of three check-ins.' },
            third: { id: 'third', description: 'The agent answers the last of three check-ins.' },
          },
        },
        asBefore: {
          id: 'asBefore',
          description: 'A turn that is resumed is for what it was for.',
          type: 'history',
          history: 'deep',
        },
      },
    },
    turn,
  },
})

const probing = sessionSetup.createStateConfig({
  id: 'probing',
  description: 'Bide asks the agent one hidden question before it calls you.',
  invoke: {
    id: 'probe',
    src: 'probe',
    input: ({ event }: { event: ChartEvent }) => present('probe' in event ? event.probe : null),
    onDone: { target: 'deciding', actions: 'abandonProbe' },
  },
  initial: 'pausing',
  on: {
    'due.probe': { actions: 'advanceProbe' },
    activity: { actions: ['restartStall', 'stirProbe'] },
    'machine.slept': { actions: ['discountSleep', 'delayProbe'] },
  },
  states: {
    pausing: {
      id: 'pausing',
      description: 'The question is not sent yet, and a message from you cancels it.',
      on: {
        'probe.ask': { target: 'answering', actions: 'sendProbe' },
        'user.send': { guard: 'noRequestIsOpen', target: '#running', actions: 'deliverNext' },
      },
    },
    answering: {
      id: 'answering',
      description: 'The agent answers the question.',
      on: { 'user.interrupt': { target: 'abandoning', actions: 'interrupt' } },
    },
    abandoning: {
      id: 'abandoning',
      description: 'You interrupted the answer, and the engine has yet to end it.',
      on: { 'user.interrupt': { actions: 'interrupt' } },
    },
  },
})

/** An item that is still unread keeps the session surfaced, whatever else became of the turn. */
const unlessUnread = <const Action extends string>(target: string, actions: Action) =>
  [
    { guard: 'hasItem', target: '#surfaced', actions },
    { target, actions },
  ] as const

const deciding = sessionSetup.createStateConfig({
  id: 'deciding',
  description:
    "A turn has ended, and the verdict of the ladder, of a probe's answer or of a failure says what follows.",
  on: {
    'verdict.deliver': { target: '#running', actions: 'deliverUnread' },
    'verdict.retry': { target: '#asBefore', actions: 'retryTurn' },
    'verdict.gate': { target: '#running', actions: 'sendGatePrompt' },
    'verdict.hold': [
      { guard: 'waitHasPassedItsLimit', target: '#surfaced', actions: 'handBackInstead' },
      { target: '#held', actions: 'startHold' },
    ],
    'verdict.probe': { target: '#pausing', actions: 'startProbe' },
    'verdict.askCard': { target: '#answering', actions: 'askForCard' },
    'verdict.check': { target: '#checking', actions: 'startCheck' },
    'verdict.sendBack': { target: '#running', actions: 'sendCheckBack' },
    'verdict.checkFailed': { target: '#surfaced', actions: 'raiseCheckFailed' },
    'verdict.question': { target: '#surfaced', actions: 'raiseQuestion' },
    'verdict.standing': { target: '#surfaced', actions: 'returnToQuestion' },
    'verdict.error': { target: '#surfaced', actions: 'raiseError' },
    'verdict.overspent': { target: '#surfaced', actions: 'raiseSpendCap' },
    'verdict.finish': { target: '#surfaced', actions: 'raiseFinished' },
    'verdict.report': unlessUnread('#resting', 'reportToLead'),
    'verdict.rest': unlessUnread('#resting', 'rest'),
    'verdict.archive': unlessUnread('#archived', 'archive'),
    'verdict.update': { target: '#resting', actions: 'raiseUpdateCard' },
    'verdict.stay': [{ guard: 'hasItem', target: '#surfaced' }, { target: '#resting' }],
  },
})

const CLOSED = { actions: 'refuseClosed' } as const
const TAKES_NOTHING_NEW = { 'agent.message': CLOSED, 'event.arrived': CLOSED, 'user.watch': CLOSED } as const

const stopping = sessionSetup.createStateConfig({
  id: 'stopping',
  description: 'Bide is ending its engine and all that it started.',
  initial: 'toStopped',
  on: {
    ...TAKES_NOTHING_NEW,
    'user.stop': { guard: 'suspends' },
    '*': { guard: 'comesTooLate' },
  },
  states: {
    toStopped: {
      id: 'toStopped',
      description: 'It will be stopped.',
      on: { 'processes.ended': { target: '#stopped', actions: ['finishStop', 'recordStopped'] } },
    },
    toArchived: {
      id: 'toArchived',
      description: 'It will be archived.',
      on: { 'processes.ended': { target: '#archived', actions: ['finishStop', 'recordArchived'] } },
    },
    toIdle: {
      id: 'toIdle',
      description: 'Only its processes end, and its inbox stays as it is.',
      on: { 'processes.ended': unlessUnread('#resting', 'finishStop') },
    },
  },
})

const closed = sessionSetup.createStateConfig({
  id: 'closed',
  description: 'Only a message from you starts it again.',
  initial: 'stopped',
  exit: 'skipMissedWakes',
  always: [
    { guard: 'firstTurnMustWait', target: '#resting' },
    { guard: 'userMessageIsNext', target: '#running', actions: 'deliverNext' },
  ],
  on: { ...LOST_ENGINE, 'item.raised': '#surfaced', ...TAKES_NOTHING_NEW, 'agent.tell': {} },
  states: {
    stopped: {
      id: 'stopped',
      description: 'It was stopped, and has no process. A message from you starts it again.',
      on: { 'user.stop': { guard: 'suspends', target: '#toStopped', actions: 'beginStop' } },
    },
    archived: {
      id: 'archived',
      description: 'It has no further use. A message from you starts it again.',
      on: { 'user.stop': { guard: 'suspends', target: '#toArchived', actions: 'beginStop' } },
    },
  },
})

export const statusChart = sessionSetup.createStateConfig({
  description: 'What the session is doing.',
  initial: 'idle',
  // In any status, unless that status has its own answer.
  on: {
    // The engine begins a turn by itself.
    'turn.started': { guard: 'noTurnIsOpen', target: '#running', actions: 'openEngineTurn' },
    'message.read': { guard: 'opensATurn', target: '#running', actions: ['openEngineTurn', 'noteRead'] },
    text: { guard: 'opensATurn', target: '#running', actions: ['openEngineTurn', 'noteText'] },
    'user.typed': { target: '#running', actions: 'noteTyped' },
    'merge.failed': { guard: 'mergeGoesBack', target: '#running', actions: 'sendMergeBack' },

    // Every route to a verdict.
    'turn.ended': { guard: 'endsATurn', target: '#deciding', actions: 'judgeTurn' },
    'due.droppedSignal': { target: '#deciding', actions: 'judgeDroppedTurn' },
    'due.cancel': { target: '#deciding', actions: 'forceInterrupt' },
    failed: { target: '#deciding', actions: 'judgeFailure' },
    'process.exited': { target: '#deciding', actions: 'judgeExit' },
    'session.broke': { target: '#surfaced', actions: 'breakDown' },

    'user.stop': [
      { guard: 'archives', target: '#toArchived', actions: 'beginStop' },
      { guard: 'suspensionLosesNothing', target: '#toIdle', actions: 'beginStop' },
      { target: '#toStopped', actions: 'beginStop' },
    ],
    'user.handoff': { target: '#running', actions: 'handOff' },
    'user.takeover': { target: '#resting', actions: 'takeOver' },
    'user.dismiss': [{ guard: 'hasItem', actions: 'clearItem' }, { actions: 'refuseDismiss' }],
    'user.interrupt': { actions: 'refuseInterrupt' },
    'user.keepWaiting': { actions: 'refuseKeepWaiting' },
    'user.checkIn': { actions: 'refuseCheckIn' },
  },
  states: { idle, working, probing, deciding, stopping, closed },
})
