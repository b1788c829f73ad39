import { sessionSetup } from './setup.js'

export const waitToolChart = sessionSetup.createStateConfig({
  description: "The agent's call of the wait tool.",
  initial: 'noCall',
  on: {
    'wait.called': [{ guard: 'isKnownWaitCall' }, { actions: 'refuseSecondWait' }],
    'wait.seen': { guard: 'isThisWaitCall', actions: 'noteSeen' },
  },
  states: {
    noCall: {
      description: 'There is none.',
      on: {
        'wait.called': [
          { guard: 'isKnownWaitCall' },
          { guard: 'turnIsOpen', target: 'blocking', actions: 'startWaitCall' },
          { actions: 'refuseOutsideTurn' },
        ],
      },
    },
    blocking: {
      id: 'blocking',
      description: 'The agent waits in a call of the wait tool, and uses no tokens.',
      always: [
        { guard: 'turnIsCutOff', target: 'noCall', actions: 'answerStopped' },
        { guard: 'awaitedEventIsHere', target: 'noCall', actions: 'answerConditionMet' },
        { guard: 'waitCallHasMail', target: 'noCall', actions: 'answerMessageArrived' },
        { guard: 'noTurnIsOpen', target: 'detached', actions: 'handWaitOver' },
      ],
      on: {
        'due.waitTool': { target: 'noCall', actions: 'answerElapsed' },
        'wait.met': { guard: 'isThisWaitCall', target: 'noCall', actions: 'answerConditionMet' },
        'wait.failed': { guard: 'isThisWaitCall', target: 'noCall', actions: 'answerFailed' },
        'consent.refused': { target: 'noCall', actions: 'answerDenied' },
        'consent.withdrawn': { guard: 'isAskingToWatch', target: 'noCall', actions: 'answerStopped' },
        'wait.cancelled': { guard: 'isThisWaitCall', target: 'noCall', actions: 'answerStopped' },
        'due.waitHandOver': { target: 'detached', actions: 'handWaitOver' },
      },
    },
    detached: {
      description: 'No turn blocks on it any more, so its end wakes the agent with a message.',
      always: [
        { guard: 'turnIsCutOff', target: 'noCall', actions: 'dropWaitCall' },
        { guard: 'waitCallHasMail', target: 'noCall', actions: 'yieldToMessage' },
      ],
      on: {
        'due.waitTool': { target: 'noCall', actions: 'wakeElapsed' },
        'wait.met': { guard: 'isThisWaitCall', target: 'noCall', actions: 'wakeConditionMet' },
        'wait.failed': { guard: 'isThisWaitCall', target: 'noCall', actions: 'wakeFailed' },
        'consent.refused': { target: 'noCall', actions: 'wakeDenied' },
        'consent.withdrawn': { guard: 'isAskingToWatch', target: 'noCall', actions: 'dropWaitCall' },
      },
    },
  },
})

export const consentChart = sessionSetup.createStateConfig({
  description: "Whether Bide may watch the condition of the agent's wait.",
  initial: 'notAsking',
  states: {
    notAsking: {
      description: 'There is no condition, or it needs no permission, or you have given that.',
      on: { 'wait.began': { guard: 'conditionNeedsPermission', target: 'askingToWatch', actions: 'askToWatch' } },
    },
    askingToWatch: {
      id: 'askingToWatch',
      description: 'Nothing is run or requested until you allow it, and the time of the wait stands still.',
      on: {
        'consent.given': { target: 'notAsking', actions: 'beginWatching' },
        'wait.over': { target: 'notAsking', actions: 'withdrawWatchRequest' },
      },
    },
  },
})

const CUT_OFF = { target: 'noCountdown', actions: 'dropCutOffCountdown' } as const
const ABORTED = { target: 'noCountdown', actions: 'abortCountdown' } as const

export const countdownChart = sessionSetup.createStateConfig({
  description: "The agent's countdown: a permission, the turn's end, the count, and then its command, once.",
  initial: 'noCountdown',
  on: {
    'countdown.called': [{ guard: 'isKnownCountdown' }, { actions: 'refuseSecondCountdown' }],
    'user.abort': { actions: 'refuseAbort' },
  },
  states: {
    noCountdown: {
      description: 'There is none.',
      on: {
        'countdown.called': [
          { guard: 'isKnownCountdown' },
          { guard: 'turnIsOpen', target: 'asking', actions: 'askForCountdown' },
          { actions: 'refuseOutsideTurn' },
        ],
      },
    },
    asking: {
      id: 'asking',
      description: 'Its command waits for your permission.',
      on: {
        'countdown.allowed': 'approved',
        'countdown.refused': { target: 'noCountdown', actions: 'dropUnallowedCountdown' },
        'countdown.cancelled': { guard: 'isThisCountdown', ...CUT_OFF },
        'user.abort': ABORTED,
      },
    },
    approved: {
      id: 'approved',
      description: 'It is allowed, and starts when the turn ends.',
      always: { guard: 'noTurnIsOpen', target: 'counting', actions: 'armCountdown' },
      on: {
        failed: CUT_OFF,
        'process.exited': CUT_OFF,
        'user.interrupt': CUT_OFF,
        'user.stop': CUT_OFF,
        'user.abort': ABORTED,
      },
    },
    counting: {
      id: 'counting',
      description: 'It counts down, and you can still abort it.',
      on: {
        'due.countdown': [
          { guard: 'passedWhileDown', target: 'noCountdown', actions: 'missCountdown' },
          { target: 'executing', actions: 'runCountdown' },
        ],
        'verdict.rest': CUT_OFF,
        'user.stop': CUT_OFF,
        'user.abort': ABORTED,
      },
    },
    executing: {
      id: 'executing',
      description: 'Its command is running.',
      on: { 'countdown.ran': { target: 'noCountdown', actions: 'noteCountdownResult' } },
    },
  },
})
