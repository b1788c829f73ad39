import { assign, sendParent, setup } from 'xstate'
import { PROBE_BACKSTOP_MS } from './session/limits.js'

export interface ProbeContext {
  purpose: 'wait' | 'card'
  sent: boolean
  dueAt: number
}

type ProbeEvent = { type: 'activity' | 'due'; now: number }

/** One hidden question: a pause in which the user may still write, then a backstop. It is done if no answer comes. */
export const probeMachine = setup({
  types: { context: {} as ProbeContext, input: {} as ProbeContext, events: {} as ProbeEvent },
  guards: { isSent: ({ context }) => context.sent },
  actions: {
    armBackstop: assign(({ event }) => ({ sent: true, dueAt: event.now + PROBE_BACKSTOP_MS })),
    ask: sendParent({ type: 'probe.ask' }),
    reportDeadline: sendParent(({ context }) => ({ type: 'probe.moved', dueAt: context.dueAt })),
  },
}).createMachine({
  id: 'probe',
  context: ({ input }) => input,
  initial: 'pausing',
  states: {
    pausing: {
      always: { guard: 'isSent', target: 'asking' },
      on: { due: { target: 'asking', actions: ['armBackstop', 'ask', 'reportDeadline'] } },
    },
    asking: { on: { activity: { actions: ['armBackstop', 'reportDeadline'] }, due: 'unanswered' } },
    unanswered: { type: 'final' },
  },
})
