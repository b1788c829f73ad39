import { assign, sendParent, setup } from 'xstate'
import type { Hold } from './session/parts.js'

type HoldEvent = { type: 'activity'; now: number } | { type: 'due' }

/** These end at a moment that was set elsewhere, which nothing that the agent prints can move. */
const FIXED = new Set<Hold['kind']>(['hibernation', 'scheduled', 'rate_limit'])

/** One window of quiet waiting. It tells its session when the deadline moves, and is done when the window ends. */
export const holdMachine = setup({
  types: { context: {} as Hold, input: {} as Hold, events: {} as HoldEvent },
  guards: { hasFixedDeadline: ({ context }) => FIXED.has(context.kind) },
  actions: {
    restartWindow: assign(({ context, event }) =>
      event.type === 'activity' ? { dueAt: event.now + context.windowMs } : {},
    ),
    reportDeadline: sendParent(({ context }) => ({ type: 'hold.moved', dueAt: context.dueAt })),
  },
}).createMachine({
  id: 'hold',
  context: ({ input }) => input,
  initial: 'arming',
  states: {
    arming: { always: [{ guard: 'hasFixedDeadline', target: 'fixed' }, { target: 'sliding' }] },
    sliding: { on: { activity: { actions: ['restartWindow', 'reportDeadline'] }, due: 'ended' } },
    fixed: { on: { due: 'ended' } },
    ended: { type: 'final' },
  },
})
