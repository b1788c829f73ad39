import { assertEvent, assign, emit, setup } from 'xstate'
import type { Memory, Sight, Subject } from './look.js'

const BACK_OFF = 1.5
const LONGEST_RETRY_MS = 5 * 60_000
/** If the result of a look or a telling could not be stored, it is done again after this long. */
const AGAIN_AFTER_MS = 60_000
/** Under any `timeScale`. */
const SHORTEST_PAUSE_MS = 100

export interface WatchInput {
  id: string
  subject: Subject
  memory: Memory
  timeScale: number
}

export interface WatchContext extends WatchInput {
  /** The looks so far, and the failures among them since one last worked. */
  looks: number
  failures: number
  sight: Sight | null
  lookedAt: number | null
  dueAt: number
}

export type WatchEvent = { now: number } & (
  | { type: 'joined' | 'left' | 'due' | 'told' | 'unwanted' | 'put off' }
  /** `noticed` came by itself, with no look. */
  | { type: 'looked' | 'noticed'; sight: Sight }
)

export type WatchEffect = { type: 'look' | 'tell' }

/** The first pause between two looks, and the longest. */
function pausesOf(subject: Subject): [firstMs: number, longestMs: number] {
  switch (subject.kind) {
    case 'command':
      return [subject.everySeconds * 1000, subject.everySeconds * 1000]
    case 'url':
      return [1000, 15_000]
    case 'checks':
      return [5000, 30_000]
    case 'review':
      return [10_000, 60_000]
    case 'session':
      return [60_000, 60_000]
  }
}

function pauseMs({ subject, looks, failures, timeScale }: WatchContext, { outcome }: Sight): number {
  const [firstMs, longestMs] = pausesOf(subject)
  const usualMs = outcome === 'unsure' ? firstMs : Math.min(firstMs * BACK_OFF ** looks, longestMs)
  const retryMs = outcome === 'failing' ? Math.min(usualMs * 2 ** failures, LONGEST_RETRY_MS) : 0
  return Math.max(SHORTEST_PAUSE_MS, Math.round(Math.max(usualMs, retryMs) / timeScale))
}

const found =
  (...outcomes: Sight['outcome'][]) =>
  ({ event }: { event: WatchEvent }): boolean =>
    'sight' in event && outcomes.includes(event.sight.outcome)

const BETWEEN_LOOKS = {
  due: 'looking',
  noticed: { target: 'telling', actions: 'noteSight' },
  left: 'ended',
} as const

/** One actor serves every session that waits for the same thing. Only `looking` looks, so no two looks overlap. */
export const conditionChart = setup({
  types: {
    context: {} as WatchContext,
    input: {} as WatchInput,
    events: {} as WatchEvent,
    emitted: {} as WatchEffect,
  },
  guards: {
    isSettled: found('met', 'broken'),
    isRateLimited: ({ event }) => 'sight' in event && event.sight.notBefore !== undefined,
    hasFailed: found('failing'),
  },
  actions: {
    look: emit({ type: 'look' }),
    tell: emit({ type: 'tell' }),
    allowTime: assign({ dueAt: ({ event }) => event.now + AGAIN_AFTER_MS }),
    lookShortly: assign({ dueAt: ({ event }) => event.now + 1000 }),
    noteSight: assign(({ context, event }) => {
      assertEvent(event, ['looked', 'noticed'])
      const { memory = context.memory, ...sight } = event.sight
      return {
        sight,
        memory,
        looks: context.looks + 1,
        failures: sight.outcome === 'failing' ? context.failures + 1 : 0,
        lookedAt: event.now,
        dueAt: Math.max(event.now + pauseMs(context, sight), sight.notBefore ?? 0),
      }
    }),
  },
}).createMachine({
  id: 'conditionWatch',
  description: 'Watches one condition for all the sessions that wait for it.',
  meta: {
    guards: {
      isSettled: 'the condition is met, or cannot be watched',
      isRateLimited: 'the other side has asked for a pause',
      hasFailed: 'the look failed in a way that may pass',
    },
  },
  context: ({ input }) => ({ ...input, looks: 0, failures: 0, sight: null, lookedAt: null, dueAt: 0 }),
  initial: 'new',
  states: {
    new: { description: 'The first session is about to join.', on: { joined: 'looking' } },
    looking: {
      description: 'One look is under way.',
      entry: ['allowTime', 'look'],
      on: {
        looked: [
          { guard: 'isSettled', target: 'telling', actions: 'noteSight' },
          { guard: 'isRateLimited', target: 'limited', actions: ['noteSight', 'tell'] },
          { guard: 'hasFailed', target: 'retrying', actions: ['noteSight', 'tell'] },
          { target: 'pausing', actions: ['noteSight', 'tell'] },
        ],
        noticed: BETWEEN_LOOKS.noticed,
        'put off': { target: 'pausing', actions: 'lookShortly' },
        unwanted: 'ended',
        due: { target: 'looking', reenter: true },
      },
    },
    pausing: {
      description: 'It is not met yet. Each pause is longer than the last, up to a limit.',
      on: BETWEEN_LOOKS,
    },
    retrying: { description: 'The last look failed, and the next comes after a longer pause.', on: BETWEEN_LOOKS },
    limited: { description: 'It waits for a rate limit to reset.', on: BETWEEN_LOOKS },
    telling: {
      description: 'The sessions are told that it is met, or why it cannot be watched.',
      entry: ['allowTime', 'tell'],
      on: {
        told: { description: 'Whoever joined meanwhile gets a look of their own', target: 'looking' },
        due: { target: 'telling', reenter: true },
      },
    },
    ended: { description: 'Nobody waits for it any more.', type: 'final' },
  },
})
