import { sessionSetup } from './setup.js'

// The regions that run beside the status. A refusal in any region undoes the whole step.

const REFUSED = { actions: 'refuseInTerminal' } as const
const IN_A_TERMINAL = {
  'user.send': REFUSED,
  'user.answer': REFUSED,
  'user.schedule': REFUSED,
  'user.interrupt': REFUSED,
  'user.checkIn': REFUSED,
  'user.handoff': REFUSED,
  'user.takeover': { actions: 'refuseSecondTerminal' },
} as const

export const controlChart = sessionSetup.createStateConfig({
  description: 'Who talks to the agent.',
  initial: 'supervised',
  states: {
    supervised: {
      id: 'supervised',
      description: 'Bide runs the engine.',
      on: {
        'terminal.attached': 'attached',
        'user.takeover': [
          { guard: 'isStopping', actions: 'refuseWhileStopping' },
          { guard: 'hasNoConversation', actions: 'refuseNoConversation' },
          { guard: 'isInATurn', actions: 'refuseInTurn' },
          { guard: 'engineHasAJob', actions: 'refuseWithJob' },
          { target: 'takenOver' },
        ],
        'user.handoff': [
          { guard: 'isStopping', actions: 'refuseWhileStopping' },
          { guard: 'hasNotStarted', actions: 'refuseNoConversation' },
          { guard: 'isInATurn', actions: 'refuseInTurn' },
          { guard: 'engineHasWork', actions: 'refuseWithJob' },
        ],
      },
    },
    takenOver: {
      id: 'takenOver',
      description: "You have it in the engine's own terminal, and automatic turns pause.",
      on: { ...IN_A_TERMINAL, 'user.handBack': 'supervised', 'user.stop': 'supervised' },
    },
    attached: {
      id: 'attached',
      description: 'It runs in your own terminal, and Bide only watches.',
      on: { ...IN_A_TERMINAL, 'agent.message': REFUSED, 'event.arrived': REFUSED, 'agent.tell': {} },
    },
  },
})

export const engineChart = sessionSetup.createStateConfig({
  description: "The engine's process.",
  initial: 'engineClosed',
  on: { 'engine.gone': '.engineClosed', 'process.started': { actions: 'noteProcess' } },
  states: {
    engineClosed: {
      id: 'engineClosed',
      description: 'There is none. The next message starts one.',
      on: {
        'engine.needed': { target: 'engineStarting', actions: 'allowForStart' },
        'process.started': { target: 'engineStarting', actions: 'noteProcess' },
        ready: { target: 'engineReady', actions: 'noteReady' },
      },
    },
    engineStarting: {
      id: 'engineStarting',
      description: 'It is starting, and gets two minutes for that.',
      on: {
        ready: { target: 'engineReady', actions: ['noteReady', 'unblockTurn'] },
        activity: { target: 'engineReady', actions: 'unblockTurn' },
      },
    },
    engineReady: { description: 'It is up.', on: { ready: { actions: 'noteReady' } } },
  },
})

export const parkingChart = sessionSetup.createStateConfig({
  description: 'Whether an idle engine is about to be closed.',
  initial: 'unparkable',
  states: {
    unparkable: {
      description: 'The engine is in use, or there is none to close.',
      always: { guard: 'engineIsIdle', target: 'parkable', actions: 'setParkTimer' },
    },
    parkable: {
      id: 'parkable',
      description: 'The engine has nothing to do, and is closed if that lasts.',
      always: { guard: 'engineIsInUse', target: 'unparkable' },
      on: {
        activity: { actions: 'setParkTimer' },
        'login.failed': { actions: 'parkAtOnce' },
        'due.park': { actions: 'park' },
      },
    },
  },
})

export const requestChart = sessionSetup.createStateConfig({
  description: 'Whether the agent is blocked on an answer from you.',
  initial: 'noRequest',
  states: {
    noRequest: {
      description: 'No request is open.',
      on: {
        'request.raised': 'requestOpen',
        'user.send': { actions: 'takeUserMessage' },
        'user.answer': { actions: 'refuseAnswer' },
      },
    },
    requestOpen: {
      id: 'requestOpen',
      description: 'The agent cannot go on until you answer its permission, question or plan.',
      on: {
        'requests.cleared': 'noRequest',
        'user.answer': { actions: 'answerRequest' },
        'user.send': [{ guard: 'wroteUnseen', actions: 'takeUserMessage' }, { actions: 'answerWithMessage' }],
        'user.dismiss': { actions: 'refuseDismiss' },
        'user.keepWaiting': { actions: 'refuseKeepWaiting' },
        'user.checkIn': { actions: 'refuseCheckIn' },
      },
    },
  },
})

const BEGIN = { target: 'waiting', actions: 'beginWait' } as const

export const waitChart = sessionSetup.createStateConfig({
  description: 'The wait, which lasts through many holds and check-ins.',
  initial: 'noWait',
  states: {
    noWait: {
      description: 'It waits on nothing.',
      on: {
        'verdict.hold': BEGIN,
        'verdict.probe': BEGIN,
        'user.keepWaiting': BEGIN,
        // A request can end the wait and leave its hold or its time-out standing.
        'xstate.done.actor.hold': BEGIN,
        'due.inboxCheckIn': BEGIN,
      },
    },
    waiting: {
      description:
        'From its first probe or hold until you write, a wake arrives, or it finishes, asks, fails or rests.',
      type: 'parallel',
      exit: 'endWait',
      on: {
        'user.send': 'noWait',
        'user.typed': 'noWait',
        'user.stop': 'noWait',
        'user.takeover': 'noWait',
        'user.handoff': 'noWait',
        'user.dismiss': { guard: 'isIdleInInbox', target: 'noWait' },
        'user.keepWaiting': { target: ['.nudges.unnudged', '.limits.withinLimits'] },
        'wake.delivered': 'noWait',
        'request.raised': { guard: 'requestAsks', target: 'noWait' },
        'verdict.*': { guard: 'verdictEndsWait', target: 'noWait' },
        'limit.reached': 'noWait',
        'session.broke': 'noWait',
      },
      states: {
        nudges: {
          description: 'How often a silent hold was checked in on since the agent last worked.',
          initial: 'unnudged',
          on: { 'work.done': '.unnudged' },
          states: {
            unnudged: { description: 'Not yet.', on: { 'nudge.sent': 'nudgedOnce' } },
            nudgedOnce: { id: 'nudgedOnce', description: 'Once.', on: { 'nudge.sent': 'nudgedTwice' } },
            nudgedTwice: { id: 'nudgedTwice', description: 'Twice.', on: { 'nudge.sent': 'nudgedThrice' } },
            nudgedThrice: { id: 'nudgedThrice', description: 'Three times, so the next silence times out.' },
          },
        },
        limits: {
          description: 'Whether Bide may still check in.',
          initial: 'withinLimits',
          on: {
            'due.longWait': [
              { guard: 'longWaitCardIsOff', target: '.overdue', actions: 'passLongWait' },
              { guard: 'needsTheUser', actions: 'passLongWait' },
              { actions: ['raiseLongWaitCard', 'passLongWait'] },
            ],
            'due.waitLimit': { target: '.overdue', actions: 'passWaitLimit' },
          },
          states: {
            withinLimits: {
              description: 'Bide checks in as the holds call for it.',
              on: { 'wait.handedBack': 'handedBack' },
            },
            handedBack: {
              id: 'handedBack',
              description: 'Its check-ins are spent, and it gets no more until the agent works again.',
              on: { 'work.done': 'withinLimits' },
            },
            overdue: { id: 'overdue', description: 'It has lasted too long, and is handed back in place of any hold.' },
          },
        },
      },
    },
  },
})
