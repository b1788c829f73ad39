import { type AnyActorLogic, assertEvent, assign, emit, enqueueActions, setup, stopChild } from 'xstate'

const MAX_RESTARTS = 3
const RESTART_WINDOW_MS = 60_000

interface RootContext {
  /** When each actor threw, within the last minute. */
  throws: Record<string, number[]>
}

export type RootEvent =
  | { type: 'recovered' | 'store.failed' | 'store.recovered' | 'close' }
  | { type: 'actor.needed'; actorId: string; logic: AnyActorLogic }
  | { type: 'actor.dropped' | `xstate.done.actor.${string}` | `xstate.error.actor.${string}`; actorId: string }
  | { type: 'actor.threw'; actorId: string; now: number }

function recentThrows({ throws }: RootContext, id: string, now: number): number[] {
  return (throws[id] ?? []).filter((at) => now - at < RESTART_WINDOW_MS)
}

export const rootMachine = setup({
  types: { context: {} as RootContext, events: {} as RootEvent, emitted: {} as { type: 'actor.giveUp' } },
  guards: {
    mayRestart: ({ context, event }) =>
      event.type === 'actor.threw' && recentThrows(context, event.actorId, event.now).length < MAX_RESTARTS,
  },
  actions: {
    load: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'actor.needed')
      // XState's types let only a chart that is named in `setup` have an id, and the root knows no kind by name.
      enqueue.spawnChild(event.logic, { id: event.actorId as never })
    }),
    unload: stopChild(({ event }) => ('actorId' in event ? event.actorId : '')),
    countRestart: assign(({ context, event }) => {
      assertEvent(event, 'actor.threw')
      const recent = Object.keys(context.throws).map((id) => [id, recentThrows(context, id, event.now)] as const)
      const throws = Object.fromEntries(recent.filter(([, times]) => times.length > 0))
      return { throws: { ...throws, [event.actorId]: [...(throws[event.actorId] ?? []), event.now] } }
    }),
    giveUp: emit({ type: 'actor.giveUp' }),
  },
}).createMachine({
  id: 'root',
  description: 'The parent of every loaded session and watch. One that throws is restarted, and harms no other.',
  meta: { guards: { mayRestart: 'it has been restarted fewer than 3 times in the last minute' } },
  context: { throws: {} },
  initial: 'recovering',
  on: {
    'actor.needed': { actions: 'load' },
    'actor.dropped': { actions: 'unload' },
    'xstate.done.actor.*': { actions: 'unload' },
    // An error of a child that its parent does not take ends the parent, and all its other children.
    'xstate.error.actor.*': { actions: 'unload' },
    'actor.threw': [{ guard: 'mayRestart', actions: 'countRestart' }, { actions: 'giveUp' }],
    close: '.closed',
  },
  states: {
    recovering: {
      description: 'Reads what the agents wrote while Bide was down, before their deadlines may fire.',
      on: { recovered: 'supervising' },
    },
    supervising: {
      description: 'Takes events, commits each step, and fires deadlines.',
      on: { 'store.failed': 'storeFailing' },
    },
    storeFailing: {
      description:
        "Cannot write to the data folder. Actions are refused; agents' output and deadlines are tried again.",
      on: { 'store.recovered': 'supervising' },
    },
    closed: { description: 'Has let go of the data folder. The agents run on.', type: 'final' },
  },
})
