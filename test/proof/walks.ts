import type { SessionContext } from '../../src/machines/session/context.js'
import { scriptedEngine } from '../../src/testing/scripted-engine.js'
import { ALL_MOVES, type Move } from './session-moves.js'
import type { Walk } from './walk-session.js'

const { capabilities } = scriptedEngine()
const TOOLS = /^(wait|longWait|sameWait|waitMet|waitCancelled|.*[cC]ountdown.*)$/
const NO_TOOLS = ALL_MOVES.filter((move) => !TOOLS.test(move))
const FIRST_TURN: Move[] = ['send', 'ready', 'read']

const item = ({ item }: SessionContext): unknown => item && [item.reason, item.detail]
const mail = ({ mailbox }: SessionContext): unknown => [...new Set(mailbox.map(({ state }) => state))].sort()
const CHATTER = Array.from({ length: 20 }, (): Move[] => ['agentMessage', 'read', 'nothing']).flat()

/**
 * A session has too many states to walk all at once. The first walk makes every move but those of the two tools from
 * every state of the status chart, and each of the others goes deep into one part.
 */
export const WALKS: Record<string, Walk> = {
  'every event in every status': {
    moves: NO_TOOLS,
    from: FIRST_TURN,
    tells: (session) => [session.item?.reason === 'question', session.item?.reason === 'wait_timeout'],
  },
  'check-ins and the limits of a wait': {
    moves: ['keepAlive', 'nothing', 'tick', 'jump', 'keepWaiting', 'checkIn'],
    from: FIRST_TURN,
    settings: { autoNudgeEnabled: true, parkIdleEngineMinutes: 1440 },
    tells: (session) => {
      const { wait, hold } = session
      return [item(session), hold?.kind, wait && [wait.nudges, wait.inboxCheckIns, wait.overdue, wait.handedBack]]
    },
  },
  'probes, glance cards and their late answers': {
    moves: [
      'waiting',
      'waitCard',
      'keepAlive',
      'ignore',
      'update',
      'question',
      'read',
      'activity',
      'selfWake',
      'permission',
      'approve',
      'exit',
      'tick',
    ],
    from: ['selfWake'],
    settings: { glanceCardsEnabled: true },
    tells: (session) => [
      session.item?.reason,
      session.probe?.purpose,
      session.late?.probe,
      session.turn?.openedBy === 'probe',
    ],
  },
  'requests, snoozes and stops': {
    moves: [
      'permission',
      'plan',
      'question',
      'keepAlive',
      'withdraw',
      'approve',
      'send',
      'snooze',
      'exit',
      'interrupt',
      'suspend',
      'gone',
      'tick',
    ],
    from: FIRST_TURN,
    tells: ({ item, requests, turn }) => [item?.reason, Boolean(item?.snoozedUntil), requests[0]?.kind, Boolean(turn)],
  },
  'the mailbox, with input during a turn': {
    moves: [
      'send',
      'unsend',
      'read',
      'agentMessage',
      'finished',
      'archive',
      'cancelled',
      'exit',
      'interrupt',
      'stop',
      'gone',
      'tick',
    ],
    identity: { capabilities: { ...capabilities, inputDuringTurn: true } },
    tells: (session) => [mail(session), Boolean(session.turn?.cancelAt)],
  },
  'a message that waits behind a request': {
    moves: ['permission', 'finished', 'approve', 'read', 'takeover', 'typed', 'badLogin', 'exit'],
    from: [...FIRST_TURN, 'send'],
    tells: (session) => [mail(session), Boolean(session.turn), session.control],
  },
  'schedules, jobs and parking': {
    moves: ['schedule', 'hibernate', 'ownWake', 'jobStart', 'jobEnd', 'finished', 'finalText', 'tick'],
    from: [...FIRST_TURN, 'setLead'],
    tells: ({ schedule, hold, jobs, jobEndedAt, turn, process }) => [
      Boolean(schedule),
      hold?.kind,
      jobs.length,
      typeof jobEndedAt,
      turn && [Boolean(turn.wakeAt), Boolean(turn.droppedAt)],
      process.state === 'closed',
    ],
  },
  'the spend cap and rate limits': {
    moves: ['spend', 'nothing', 'rateLimit', 'agentMessage', 'dismiss', 'tick'],
    from: FIRST_TURN,
    settings: { maxUnattendedUsd: 1, parkIdleEngineMinutes: 1440 },
    tells: (session) => [item(session), session.hold?.kind, session.usage.unattendedUsd > 1, session.blockNoted],
  },
  'a stalled turn': {
    moves: ['keepWaiting', 'checkIn', 'dismiss', 'activity', 'toolStart', 'send', 'keepAlive', 'tick'],
    from: FIRST_TURN,
    tells: (session) => [item(session), Boolean(session.turn)],
  },
  'the bound on messages between agents': {
    moves: ['agentMessage', 'send', 'read', 'nothing', 'dismiss'],
    from: CHATTER,
    tells: (session) => [item(session), session.blockNoted, session.agentDeliveries >= 20],
  },
  'a takeover': {
    moves: [
      'takeover',
      'handBack',
      'typed',
      'waiting',
      'keepAlive',
      'stop',
      'shelve',
      'suspend',
      'gone',
      'tick',
      'send',
      'schedule',
      'approve',
      'interrupt',
      'checkIn',
    ],
    from: FIRST_TURN,
    tells: ({ control, stopping }) => [control, stopping],
  },
  'the wait tool': {
    moves: [
      'wait',
      'longWait',
      'sameWait',
      'waitMet',
      'waitCancelled',
      'send',
      'keepAlive',
      'disconnect',
      'stop',
      'gone',
      'tick',
    ],
    from: FIRST_TURN,
    identity: { capabilities: { ...capabilities, maxToolCallMs: 120_000 } },
    tells: ({ waitCall, waitResult }) => [Boolean(waitCall?.handOverAt), Boolean(waitResult)],
  },
  'the countdown': {
    moves: [
      'countdown',
      'sameCountdown',
      'countdownCancelled',
      'countdownRan',
      'approve',
      'deny',
      'abort',
      'finished',
      'stop',
      'tick',
      'jump',
    ],
    from: FIRST_TURN,
    tells: ({ countdownAnswer, turn }) => [Boolean(countdownAnswer), Boolean(turn)],
  },
  'an attached session': {
    moves: [
      'typed',
      'keepAlive',
      'question',
      'permission',
      'cancelled',
      'exit',
      'send',
      'agentMessage',
      'tell',
      'checkIn',
      'keepWaiting',
      'tick',
    ],
    identity: { control: 'attached' },
    tells: (session) => [item(session)],
  },
}
