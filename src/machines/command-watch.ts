import { assertEvent, assign, emit, enqueueActions, setup } from 'xstate'
import {
  AUTO_STOP_MS,
  deservesCard,
  hasRunLong,
  LONG_MS,
  longRunnerRow,
  mayStopAutomatically,
} from './command-watch-rules.js'
import { cardText, secondCopyNotice, stopNotice } from './command-watch-texts.js'
import type {
  CommandWatchContext,
  CommandWatchEffect,
  CommandWatchEvent,
  LongRunnerVerdict,
  Measurement,
  WatchedCommand,
} from './command-watch-types.js'

/** A session that starts copy after copy has heard enough after this many. */
const MAX_COPIES_TOLD = 20

const remainsOf = (event: CommandWatchEvent): string | undefined =>
  event.type === 'stop.finished' && event.remains !== '' ? event.remains : undefined

/** The life of one command, from the sweep that first sees it. While it is `stopping`, the supervisor ends it. */
export const commandWatchMachine = setup({
  types: {} as {
    context: CommandWatchContext
    events: CommandWatchEvent
    emitted: CommandWatchEffect
    input: { command: WatchedCommand; measured: Measurement }
  },
  guards: {
    hasRunLong: ({ context }) => hasRunLong(context),
    deservesCard: ({ context }) => deservesCard(context),
    mayStopAutomatically: ({ context }) => mayStopAutomatically(context),
    wasStopped: ({ event }) => event.type === 'stop.finished' && event.outcome === 'stopped',
    wasPartlyStopped: ({ event }) => event.type === 'stop.finished' && event.outcome === 'partial',
    hadEnded: ({ event }) => event.type === 'stop.finished' && event.outcome === 'gone',
    isNewCopy: ({ context: { toldCopies }, event }) =>
      event.type === 'copy.seen' && !toldCopies.includes(event.copy.commandId) && toldCopies.length < MAX_COPIES_TOLD,
  },
  actions: {
    takeNote: assign(({ context, event }) => ({
      now: event.now,
      measured: 'measured' in event ? event.measured : context.measured,
      // Leave to stop is given by one sweep, for that sweep.
      autoStopAllowed: event.type === 'swept' && event.autoStopAllowed,
    })),
    skipSleep: assign(({ context, event }) => {
      assertEvent(event, 'machine.slept')
      return { longAt: context.longAt + event.ms, autoStopAt: context.autoStopAt + event.ms }
    }),
    beginStop: assign(({ context, event }) => ({
      stoppedBy: event.type === 'user.stop' ? ('user' as const) : ('bide' as const),
      stops: context.stops + 1,
    })),
    raiseCard: emit(({ context, event }) => ({
      type: 'card.raise' as const,
      text: cardText(context, remainsOf(event)),
    })),
    clearCard: emit({ type: 'card.clear' }),
    tellWhyStopped: emit(({ context, event }) => ({
      type: 'agent.tell' as const,
      id: `stopped:${context.command.id}:${context.stops}`,
      text: stopNotice(context, remainsOf(event)),
      when: 'now' as const,
    })),
    tellOfCopy: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'copy.seen')
      const { copy } = event
      enqueue.assign({ toldCopies: [...context.toldCopies, copy.commandId] })
      enqueue.emit({ type: 'agent.tell', id: `copy:${copy.commandId}`, text: secondCopyNotice(copy), when: 'turnEnd' })
      enqueue.emit({ type: 'record', row: longRunnerRow(context, 'told-duplicate', copy.second.pid) })
    }),
    record: enqueueActions(({ context, enqueue }, verdict: LongRunnerVerdict) => {
      const named = verdict === 'stopped' && context.stoppedBy === 'bide' ? 'auto-stopped' : verdict
      if (hasRunLong(context)) enqueue.emit({ type: 'record', row: longRunnerRow(context, named) })
    }),
  },
}).createMachine({
  id: 'commandWatch',
  context: ({ input: { command, measured } }) => ({
    command,
    longAt: command.startedAt + LONG_MS / command.timeScale,
    autoStopAt: command.startedAt + AUTO_STOP_MS / command.timeScale,
    measured,
    autoStopAllowed: false,
    now: command.startedAt,
    stoppedBy: null,
    stops: 0,
    toldCopies: [],
  }),
  initial: 'running',
  on: { 'machine.slept': { actions: 'skipSleep' } },
  states: {
    running: {
      initial: 'young',
      on: {
        swept: { actions: 'takeNote' },
        'copy.seen': { guard: 'isNewCopy', actions: ['takeNote', 'tellOfCopy'] },
        'user.stop': { target: 'stopping', actions: 'takeNote' },
        'command.ended': { target: 'ended', actions: ['takeNote', { type: 'record', params: 'finished' }] },
        'watch.disabled': 'ended',
      },
      states: {
        young: {
          always: { guard: 'hasRunLong', target: 'judged' },
        },
        judged: {
          always: [
            { guard: 'mayStopAutomatically', target: '#commandWatch.stopping' },
            { guard: 'deservesCard', target: 'carded' },
            { target: 'long', actions: { type: 'record', params: 'left-running' } },
          ],
        },
        long: {
          always: [
            { guard: 'mayStopAutomatically', target: '#commandWatch.stopping' },
            { guard: 'deservesCard', target: 'carded' },
          ],
        },
        carded: {
          entry: ['raiseCard', { type: 'record', params: 'carded' }],
          always: { guard: 'mayStopAutomatically', target: '#commandWatch.stopping' },
        },
        // Only the user tries again.
        survived: {
          entry: ['raiseCard', { type: 'record', params: 'stop-failed' }],
        },
      },
    },
    stopping: {
      entry: 'beginStop',
      on: {
        'stop.finished': [
          {
            guard: 'wasStopped',
            target: 'ended',
            actions: ['takeNote', 'tellWhyStopped', { type: 'record', params: 'stopped' }],
          },
          { guard: 'hadEnded', target: 'ended', actions: ['takeNote', { type: 'record', params: 'finished' }] },
          { guard: 'wasPartlyStopped', target: 'running.survived', actions: ['takeNote', 'tellWhyStopped'] },
          { target: 'running.survived', actions: 'takeNote' },
        ],
      },
    },
    ended: { type: 'final', entry: 'clearCard' },
  },
})
