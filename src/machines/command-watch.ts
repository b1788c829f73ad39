import { assertEvent, assign, emit, enqueueActions, setup } from 'xstate'
import {
  AUTO_STOP_MS,
  deservesCard,
  hasRunLong,
  LONG_MS,
  longRunnerRow,
  mayStopAutomatically,
} from './command-watch-rules.js'
import { cardText, inputCardText, secondCopyNotice, stopNotice } from './command-watch-texts.js'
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
    noteWaiting: assign({ waitingProgram: ({ event }) => ('program' in event ? event.program : undefined) }),
    raiseInputCard: emit(({ context }) => ({
      type: 'card.raise' as const,
      kind: 'needs_input' as const,
      text: inputCardText(context),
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
  description: "The life of one of an agent's commands, from the sweep that first sees it.",
  meta: {
    guards: {
      hasRunLong: 'it has run for 10 minutes',
      deservesCard:
        'it is a busy search while other sessions are slow, has the shape of a runaway, or was left behind holding 4 GB',
      mayStopAutomatically:
        'it is a read-only search that the agent typed, still busy after 20 minutes while other sessions are slow, and automatic stops are allowed',
      wasStopped: 'the stop ended all of it',
      wasPartlyStopped: 'the stop ended only some of its processes',
      hadEnded: 'it had ended before the stop',
      isNewCopy: 'the agent has not been told of this copy, nor of 20 others',
    },
  },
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
      description: 'The command runs, and each sweep measures it.',
      initial: 'young',
      on: {
        swept: { actions: 'takeNote' },
        'copy.seen': { guard: 'isNewCopy', actions: ['takeNote', 'tellOfCopy'] },
        'input.awaited': { target: '.waitingForInput', actions: ['takeNote', 'noteWaiting'] },
        'user.stop': { target: 'stopping', actions: 'takeNote' },
        'command.ended': { target: 'ended', actions: ['takeNote', { type: 'record', params: 'finished' }] },
        'watch.disabled': 'ended',
      },
      states: {
        young: {
          description: 'It has run for less than 10 minutes, and is left alone.',
          always: { guard: 'hasRunLong', target: 'judged' },
        },
        judged: {
          description: 'It has just become a long one, and Bide decides what to do about it.',
          always: [
            { guard: 'mayStopAutomatically', target: '#commandWatch.stopping' },
            { guard: 'deservesCard', target: 'carded' },
            { target: 'long', actions: { type: 'record', params: 'left-running' } },
          ],
        },
        long: {
          description: 'It has run long, but nothing about it calls for a card.',
          always: [
            { guard: 'mayStopAutomatically', target: '#commandWatch.stopping' },
            { guard: 'deservesCard', target: 'carded' },
          ],
        },
        carded: {
          description: 'A card tells you of it, and offers Stop.',
          entry: ['raiseCard', { type: 'record', params: 'carded' }],
          always: { guard: 'mayStopAutomatically', target: '#commandWatch.stopping' },
        },
        waitingForInput: {
          description: 'It stands still and reads what only a person could type. A card tells you, and offers Stop.',
          entry: 'raiseInputCard',
          on: { 'input.taken': { target: 'young', actions: ['takeNote', 'noteWaiting', 'clearCard'] } },
        },
        survived: {
          description: 'Some of it outlived a stop. A card says so, and only you try again.',
          entry: ['raiseCard', { type: 'record', params: 'stop-failed' }],
        },
      },
    },
    stopping: {
      description: 'Bide is ending it and all that it started.',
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
    ended: { description: 'It is over or no longer watched, and its card is gone.', type: 'final', entry: 'clearCard' },
  },
})
