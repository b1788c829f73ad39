import { assign, setup } from 'xstate'
import { HOLD_KINDS, measuresSilence } from '../detect/hold-kinds.js'
import type { Hold } from './session/model.js'

type HoldEvent = { type: 'activity' | 'due'; now: number } | { type: 'slept'; now: number; ms: number }

/** It owns the hold's deadline, and gives the hold back to its session as its output. */
export const holdMachine = setup({
  types: { context: {} as Hold, input: {} as Hold, output: {} as Hold, events: {} as HoldEvent },
  guards: { hasFixedDeadline: ({ context }) => !HOLD_KINDS[context.kind].slides },
  actions: {
    restartWindow: assign(({ context, event }) => ({ dueAt: event.now + context.windowMs })),
    discountSleep: assign(({ context: { kind, dueAt }, event }) => ({
      dueAt: dueAt + ('ms' in event && measuresSilence(kind) ? event.ms : 0),
    })),
  },
}).createMachine({
  id: 'hold',
  description: 'One window of quiet waiting.',
  meta: { guards: { hasFixedDeadline: 'it waits for a wake or a reset, whose time the agent cannot move' } },
  context: ({ input }) => input,
  output: ({ context }) => context,
  initial: 'arming',
  states: {
    arming: {
      description: 'Looks at what kind of hold this is.',
      always: [{ guard: 'hasFixedDeadline', target: 'fixed' }, { target: 'sliding' }],
    },
    sliding: {
      description:
        'Any output of the agent restarts the window. Unless it ends in a check-in, it stands still while the machine sleeps.',
      on: { activity: { actions: 'restartWindow' }, slept: { actions: 'discountSleep' }, due: 'ended' },
    },
    fixed: { description: 'The window ends at a set time.', on: { due: 'ended' } },
    ended: { description: 'The window has ended.', type: 'final' },
  },
})
