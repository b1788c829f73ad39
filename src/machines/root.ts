import { assign, emit, enqueueActions, fromCallback, setup, stopChild } from 'xstate'

const MAX_RESTARTS = 3
const RESTART_WINDOW_MS = 60_000

interface RootContext {
  /** When each session threw, within the last minute. */
  throws: Record<string, number[]>
}

export type RootEvent =
  | { type: 'recovered' | 'store.failed' | 'store.recovered' | 'close' }
  | { type: 'runner.needed' | 'runner.idle'; id: string }
  | { type: 'session.threw'; id: string; now: number }

/** Gives a runner one more session to serve. */
export type RunnerEvent = { type: 'runner.serve'; id: string }

function recentThrows({ throws }: RootContext, id: string, now: number): number[] {
  return (throws[id] ?? []).filter((at) => now - at < RESTART_WINDOW_MS)
}

/** Supervises the runners of the sessions that have work. A session that throws is restarted, and harms no other. */
export const rootMachine = setup({
  types: {
    context: {} as RootContext,
    events: {} as RootEvent,
    emitted: {} as { type: 'session.giveUp'; id: string },
  },
  // The actors supply the real runner.
  actors: { runner: fromCallback<RunnerEvent, { id: string }>(() => {}) },
  guards: {
    mayRestart: ({ context, event }) =>
      event.type === 'session.threw' && recentThrows(context, event.id, event.now).length < MAX_RESTARTS,
  },
  actions: {
    loadRunner: enqueueActions(({ event, enqueue }) => {
      if ('id' in event) enqueue.spawnChild('runner', { id: event.id, input: { id: event.id } })
    }),
    unloadRunner: stopChild(({ event }) => ('id' in event ? event.id : '')),
    countRestart: assign(({ context, event }) => {
      if (event.type !== 'session.threw') return {}
      const recent = Object.keys(context.throws).map((id) => [id, recentThrows(context, id, event.now)] as const)
      const throws = Object.fromEntries(recent.filter(([, times]) => times.length > 0))
      return { throws: { ...throws, [event.id]: [...(throws[event.id] ?? []), event.now] } }
    }),
    giveUp: emit(({ event }) => ({ type: 'session.giveUp' as const, id: 'id' in event ? event.id : '' })),
  },
}).createMachine({
  id: 'root',
  context: { throws: {} },
  initial: 'recovering',
  on: {
    'runner.needed': { actions: 'loadRunner' },
    'runner.idle': { actions: 'unloadRunner' },
    'session.threw': [{ guard: 'mayRestart', actions: 'countRestart' }, { actions: 'giveUp' }],
    close: '.closed',
  },
  states: {
    recovering: { on: { recovered: 'supervising' } },
    supervising: { on: { 'store.failed': 'storeFailing' } },
    storeFailing: { on: { 'store.recovered': 'supervising' } },
    closed: { type: 'final' },
  },
})
