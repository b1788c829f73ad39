import { statusEvents } from './status-events.js'
import { sessionSetup } from './setup.js'
import type { Session } from './session.js'

/** Any idle state gives way to the next message in the mailbox. */
const NEXT_MESSAGE = [
  { guard: 'messageIsNext', target: '#running', actions: 'deliverNext' },
  { guard: 'mailIsBlocked', target: '#surfaced', actions: 'raiseBlockedMail' },
] as const

const ON_TIME_OUT = {
  'user.keepWaiting': { guard: 'waitTimedOut', target: '#held', actions: 'keepWaiting' },
  'user.checkIn': [
    { guard: 'isInATerminal', actions: 'refuseInTerminal' },
    { guard: 'waitTimedOut', target: '#resuming', actions: 'sendUserCheckIn' },
  ],
} as const

const CLOSED = sessionSetup.createStateConfig({
  exit: 'skipMissedWakes',
  always: [
    { guard: 'hasItem', target: '#surfaced' },
    { guard: 'userMessageIsNext', target: '#running', actions: 'deliverNext' },
  ],
  on: {
    'agent.message': { actions: 'refuseClosed' },
    'agent.tell': {},
    'user.stop': { guard: 'suspends', target: '#stopping', actions: 'beginStopAgain' },
  },
})

function present<Value>(value: Value | null): Value {
  if (value === null) throw new Error('A state was entered without its data.')
  return value
}

export const statusChart = sessionSetup.createStateConfig({
  initial: 'resting',
  always: [
    { guard: 'requestIsNew', target: '#blocked' },
    { guard: 'turnCanReadMail', actions: 'handToOpenTurn' },
    { guard: 'parkTimerIsStale', actions: 'setParkTimer' },
  ],
  on: statusEvents,
  states: {
    resting: {
      id: 'resting',
      entry: 'endWait',
      always: [{ guard: 'hasItem', target: 'surfaced' }, ...NEXT_MESSAGE],
    },

    running: {
      id: 'running',
      on: { 'due.stall': { target: '#stalled', actions: 'raiseStall' } },
    },

    nudged: {
      initial: 'counting',
      on: { 'due.stall': { target: '#stalled', actions: 'raiseStall' } },
      states: {
        counting: {
          always: [
            { guard: 'isFirstNudge', target: 'first' },
            { guard: 'isSecondNudge', target: 'second' },
            { guard: 'isThirdNudge', target: 'third' },
            { target: 'uncounted' },
          ],
        },
        uncounted: {},
        first: {},
        second: {},
        third: {},
      },
    },

    // Every turn's end passes through here, with the verdict of the ladder, a probe's answer or a failure.
    deciding: {
      id: 'deciding',
      always: [
        { guard: 'userHasWritten', target: 'running', actions: 'deliverUnread' },
        { guard: 'cannotAffordIt', target: 'surfaced', actions: 'raiseSpendCap' },
        { guard: 'mayRetry', target: 'resuming', actions: 'retryTurn' },
        { guard: 'nothingChanged', target: 'resuming' },
        { guard: 'wasInterrupted', target: 'resting', actions: 'rest' },
        { guard: 'hasFailed', target: 'surfaced', actions: 'raiseError' },
        { guard: 'asksAQuestion', target: 'surfaced', actions: 'raiseQuestion' },
        { guard: 'questionStands', target: 'surfaced', actions: 'returnToQuestion' },
        { guard: 'gateAdvances', target: 'running', actions: 'sendGatePrompt' },
        { guard: 'lacksACard', target: 'probing', actions: 'askForCard' },
        { guard: 'asksToBeArchived', target: 'archived', actions: 'archive' },
        { guard: 'isWaiting', target: 'held', actions: 'startHold' },
        { guard: 'mightBeWaiting', target: 'probing', actions: 'startProbe' },
        { guard: 'hasAnUpdate', target: 'resting', actions: 'raiseUpdateCard' },
        { guard: 'reportsToALead', target: 'resting', actions: 'reportToLead' },
        { target: 'surfaced', actions: 'raiseFinished' },
      ],
    },

    held: {
      id: 'held',
      invoke: {
        id: 'hold',
        src: 'hold',
        input: ({ context }: { context: Session }) => present(context.hold),
        onDone: [
          { guard: 'turnIsOpen', target: '#stalled', actions: 'raiseStall' },
          { guard: 'waitsOutARateLimit', target: 'running', actions: 'continueAfterRateLimit' },
          { guard: 'owesCheckIn', target: 'nudged', actions: 'sendCheckIn' },
          { guard: 'mayNudge', target: 'nudged', actions: 'sendNudge' },
          { target: 'surfaced', actions: 'raiseWaitTimeout' },
        ],
      },
      always: [
        { guard: 'holdIsGone', target: 'resuming' },
        { guard: 'waitIsOverdue', target: 'surfaced', actions: 'handBack' },
        ...NEXT_MESSAGE,
        { guard: 'overSpendCap', target: 'surfaced', actions: 'raiseSpendCap' },
        { guard: 'agentStirred', actions: ['stirHold', 'calm'] },
      ],
      on: {
        'due.hold': { actions: 'endHoldWindow' },
        'hold.moved': { actions: 'moveHold' },
        'user.checkIn': [
          { guard: 'isInATerminal', actions: 'refuseInTerminal' },
          { target: 'resuming', actions: 'sendUserCheckIn' },
        ],
      },
    },

    probing: {
      invoke: {
        id: 'probe',
        src: 'probe',
        input: ({ context }: { context: Session }) => {
          const { purpose, sent, dueAt } = present(context.probe)
          return { purpose, sent, dueAt }
        },
        onDone: { target: 'deciding', actions: 'abandonProbe' },
      },
      always: [
        { guard: 'probeIsGone', target: 'resuming' },
        { guard: 'agentStirred', actions: ['stirProbe', 'calm'] },
      ],
      on: {
        'due.probe': { actions: 'advanceProbe' },
        'probe.ask': { actions: 'sendProbe' },
        'probe.moved': { actions: 'moveProbe' },
      },
    },

    surfaced: {
      id: 'surfaced',
      initial: 'idle',
      on: { 'due.longWait': { actions: 'passLongWait' } },
      states: {
        idle: {
          always: [
            { guard: 'turnIsStalled', target: 'stalled' },
            { guard: 'timeOutIsOverdue', actions: 'handBack' },
            ...NEXT_MESSAGE,
            { guard: 'inboxIsEmpty', target: '#resting' },
          ],
          on: {
            ...ON_TIME_OUT,
            'due.inboxCheckIn': [
              { guard: 'overSpendCap', actions: 'raiseSpendCap' },
              { target: '#resuming', actions: 'sendInboxCheckIn' },
            ],
          },
        },
        blocked: { id: 'blocked', always: { guard: 'noRequestIsOpen', target: '#resuming' } },
        stalled: { id: 'stalled', always: { guard: 'turnIsStirring', target: '#resuming' }, on: ON_TIME_OUT },
      },
    },

    // Goes back to whatever a request, a stall or a lost connection had interrupted.
    resuming: {
      id: 'resuming',
      always: [
        { guard: 'hasProbe', target: 'probing' },
        { guard: 'hasHold', target: 'held' },
        { guard: 'turnIsACheckIn', target: 'nudged' },
        { guard: 'turnIsOpen', target: 'running' },
        { guard: 'hasItem', target: 'surfaced' },
        { target: 'resting' },
      ],
    },

    stopping: {
      id: 'stopping',
      on: {
        'processes.ended': [
          { guard: 'stopsForGood', target: 'stopped', actions: 'finishStop' },
          { guard: 'stopsToArchive', target: 'archived', actions: 'finishStop' },
          { target: 'resting', actions: 'finishStop' },
        ],
        'agent.message': { actions: 'refuseClosed' },
        'user.stop': { guard: 'suspends' },
        '*': { guard: 'comesTooLate' },
      },
    },

    stopped: CLOSED,
    archived: CLOSED,
  },
})
