import { assign, sendParent, setup } from 'xstate'
import type { Probe } from './session/context.js'
import { PROBE_BACKSTOP_MS } from './session/limits.js'

type ProbeEvent = { type: 'activity' | 'due'; now: number } | { type: 'slept'; now: number; ms: number }

/** It owns the probe's deadline, and keeps the reply in question until the probe is over. */
export const probeMachine = setup({
  types: { context: {} as Probe, input: {} as Probe, events: {} as ProbeEvent },
  guards: { asksForACard: ({ context }) => context.purpose === 'card' },
  actions: {
    armBackstop: assign(({ event }) => ({ dueAt: event.now + PROBE_BACKSTOP_MS })),
    discountSleep: assign(({ context, event }) => ({ dueAt: context.dueAt + ('ms' in event ? event.ms : 0) })),
    ask: sendParent({ type: 'probe.ask' }),
  },
}).createMachine({
  id: 'probe',
  description: 'One hidden question to the agent.',
  meta: { guards: { asksForACard: 'it asks for a glance card, which needs no pause' } },
  context: ({ input }) => input,
  initial: 'pausing',
  states: {
    pausing: {
      description: 'A short pause, in which a message from you cancels the question.',
      always: { guard: 'asksForACard', target: 'asking' },
      on: { due: { target: 'asking', actions: ['armBackstop', 'ask'] } },
    },
    asking: {
      description: 'The question is out. Two minutes of silence give it up.',
      on: { activity: { actions: 'armBackstop' }, slept: { actions: 'discountSleep' }, due: 'unanswered' },
    },
    unanswered: { description: 'No answer came.', type: 'final' },
  },
})
