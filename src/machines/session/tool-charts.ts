import { sessionSetup } from './setup.js'

/** The `wait` tool. It is `detached` once no turn blocks on it, and then its end wakes the agent with a message. */
export const waitToolChart = sessionSetup.createStateConfig({
  initial: 'idle',
  on: { 'wait.called': [{ guard: 'isKnownWaitCall' }, { actions: 'refuseSecondWait' }] },
  states: {
    idle: {
      on: {
        'wait.called': [
          { guard: 'isKnownWaitCall' },
          { guard: 'turnIsOpen', target: 'blocking', actions: 'startWaitCall' },
          { actions: 'refuseOutsideTurn' },
        ],
      },
    },
    blocking: {
      always: [
        { guard: 'waitCallIsCutOff', target: 'idle', actions: 'answerStopped' },
        { guard: 'waitCallHasMail', target: 'idle', actions: 'answerMessageArrived' },
        { guard: 'noTurnIsOpen', target: 'detached', actions: 'handWaitOver' },
      ],
      on: {
        'due.waitTool': { target: 'idle', actions: 'answerElapsed' },
        'wait.met': { guard: 'isThisWaitCall', target: 'idle', actions: 'answerConditionMet' },
        'wait.cancelled': { guard: 'isThisWaitCall', target: 'idle', actions: 'answerStopped' },
        'due.waitHandOver': { target: 'detached', actions: 'handWaitOver' },
      },
    },
    detached: {
      always: [
        { guard: 'waitCallIsCutOff', target: 'idle', actions: 'dropWaitCall' },
        { guard: 'waitCallHasMail', target: 'idle', actions: 'yieldToMessage' },
      ],
      on: {
        'due.waitTool': { target: 'idle', actions: 'wakeElapsed' },
        'wait.met': { guard: 'isThisWaitCall', target: 'idle', actions: 'wakeConditionMet' },
      },
    },
  },
})

const CUT_OFF = { guard: 'countdownIsGone', target: 'none', actions: 'dropCutOffCountdown' } as const
const ABORT = { 'user.abort': { target: 'none', actions: 'abortCountdown' } } as const

/** `countdown_start`: a permission, then the turn's end, then the countdown, and then its command, once. */
export const countdownChart = sessionSetup.createStateConfig({
  initial: 'none',
  on: {
    'countdown.called': [{ guard: 'isKnownCountdown' }, { actions: 'refuseSecondCountdown' }],
    'user.abort': { actions: 'refuseAbort' },
  },
  states: {
    none: {
      on: {
        'countdown.called': [
          { guard: 'isKnownCountdown' },
          { guard: 'turnIsOpen', target: 'asking', actions: 'askForCountdown' },
          { actions: 'refuseOutsideTurn' },
        ],
      },
    },
    asking: {
      always: [
        { guard: 'countdownIsAllowed', target: 'approved', actions: 'approveCountdown' },
        { guard: 'countdownIsNotAsking', target: 'none', actions: 'dropUnallowedCountdown' },
      ],
      on: {
        ...ABORT,
        'countdown.cancelled': { guard: 'isThisCountdown', target: 'none', actions: 'dropCutOffCountdown' },
      },
    },
    approved: {
      always: [CUT_OFF, { guard: 'countdownsTurnHasEnded', target: 'counting', actions: 'armCountdown' }],
      on: ABORT,
    },
    counting: {
      always: CUT_OFF,
      on: {
        ...ABORT,
        'due.countdown': [
          { guard: 'passedWhileDown', target: 'none', actions: 'missCountdown' },
          { target: 'running', actions: 'runCountdown' },
        ],
      },
    },
    running: { on: { 'countdown.ran': { target: 'none', actions: 'noteCountdownResult' } } },
  },
})
