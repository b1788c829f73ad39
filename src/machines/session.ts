import type { AnyStateMachine } from 'xstate'
import { guardDescriptions } from './session/guards.js'
import { sessionSetup } from './session/setup.js'
import { controlChart, engineChart, parkingChart, requestChart, waitChart } from './session/side-charts.js'
import { statusChart } from './session/status-chart.js'
import { worktreeChart } from './session/task-charts.js'
import { consentChart, countdownChart, waitToolChart } from './session/tool-charts.js'

/** A step takes a handful. Transitions that went round for ever would hang every session; past this one throws. */
export const MAX_MICROSTEPS = 1000

/** It does no I/O and reads no clock: each step is given `now`, and leaves its effects in `out`. */
export const sessionMachine: AnyStateMachine = sessionSetup.createMachine({
  id: 'session',
  description: "One agent's session.",
  meta: { guards: guardDescriptions },
  type: 'parallel',
  options: { maxIterations: MAX_MICROSTEPS },
  context: ({ input }) => input,
  // Regions that take the same event act in this order.
  states: {
    control: controlChart,
    engine: engineChart,
    parking: parkingChart,
    wait: waitChart,
    request: requestChart,
    waitTool: waitToolChart,
    consent: consentChart,
    countdown: countdownChart,
    worktree: worktreeChart,
    status: statusChart,
  },
  // What only changes data. It is taken here unless a region has its own answer.
  on: {
    'message.read': { actions: 'noteRead' },
    'message.withdrawn': { actions: 'noteWithdrawn' },
    text: { actions: 'noteText' },
    'reply.ended': { actions: 'keepReply' },
    'tool.started': { actions: 'noteToolStart' },
    'tool.ended': { actions: 'noteToolEnd' },
    'job.started': { actions: 'noteJobStart' },
    'job.ended': { actions: 'noteJobEnd' },
    'wake.scheduled': { actions: 'noteOwnWake' },
    'request.opened': { actions: 'openRequest' },
    'request.closed': { actions: 'closeRequest' },
    usage: { actions: 'noteUsage' },
    notice: { actions: 'noteNotice' },
    unknown: { actions: 'noteUnknown' },

    'user.unsend': { actions: 'takeBack' },
    'user.schedule': { actions: 'setSchedule' },
    'user.watch': { actions: 'addWatch' },
    'user.unwatch': { actions: 'dropWatches' },
    'user.configure': { actions: 'configure' },
    'user.dismissCard': { actions: 'dismissCard' },
    'user.snooze': [{ guard: 'hasAnythingInInbox', actions: 'snooze' }, { actions: 'refuseSnooze' }],

    'agent.message': { actions: 'takeAgentMessage' },
    'event.arrived': { actions: 'takeEvent' },
    'watch.seen': { actions: 'noteWatchSeen' },
    'watch.ended': { actions: 'endWatch' },
    'agent.tell': { actions: 'takeNotice' },
    'report.bounced': { actions: 'raiseBouncedReport' },
    'card.raised': { actions: 'raiseCard' },
    'card.cleared': { actions: 'clearCard' },
    'machine.slept': { actions: 'discountSleep' },

    'due.schedule': { actions: 'postWake' },
    'due.watch': { actions: 'giveUpWatches' },
    'due.jobEnded': { actions: 'tellJobEnded' },
    'due.snooze': { actions: 'endSnooze' },
  },
})
