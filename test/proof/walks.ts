import type { SessionContext } from '../../src/machines/session/context.js'
import { scriptedEngine } from '../../src/testing/scripted-engine.js'
import { ALL_MOVES, type Move } from './session-moves.js'
import { TASK_MOVES } from './task-moves.js'
import { TASK_WALKS } from './task-walks.js'
import type { Walk } from './walk-session.js'

const { capabilities } = scriptedEngine()
const TOOLS = /^(wait|wait(Met|Cancelled|Seen|Failed|On.*)|longWait|sameWait|.*[cC]ountdown.*)$/
const NO_TOOLS = ALL_MOVES.filter(
  (move) => !TOOLS.test(move) && move !== 'attach' && move !== 'jobServes' && !(move in TASK_MOVES),
)
const FIRST_TURN: Move[] = ['send', 'ready', 'read']

const item = ({ item }: SessionContext): unknown => item && [item.reason, item.detail]
const mail = ({ mailbox }: SessionContext): unknown => [...new Set(mailbox.map(({ state }) => state))].sort()
const CHATTER = Array.from({ length: 20 }, (): Move[] => ['agentMessage', 'read', 'nothing']).flat()

/** A short walk from a place that the long ones would take too many steps to find. */
const corner = (from: Move[], moves: Move[], settings: Walk['settings'] = {}): Walk => ({
  from,
  moves,
  settings: { parkIdleEngineMinutes: 1440, ...settings },
  tells: (session) => [item(session)],
})

/**
 * A session has too many states to walk all at once. The first walk makes every move but those of the two tools from
 * every state of the status chart, and each of the others goes deep into one part.
 */
export const WALKS: Record<string, Walk> = {
  ...TASK_WALKS,
  'every event in every status': {
    moves: NO_TOOLS,
    from: FIRST_TURN,
    tells: (session) => [session.item?.reason === 'question', session.item?.reason === 'wait_timeout'],
  },
  'check-ins and the limits of a wait': {
    moves: ['keepAlive', 'nothing', 'tick', 'jump', 'keepWaiting', 'checkIn'],
    from: FIRST_TURN,
    settings: { autoNudgeEnabled: true, parkIdleEngineMinutes: 1440 },
    regions: ['wait'],
    tells: (session) => [item(session), session.hold?.kind, session.wait?.inboxCheckIns],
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
    tells: (session) => [mail(session)],
  },
  'a message that waits behind a request': {
    moves: ['permission', 'finished', 'approve', 'read', 'takeover', 'typed', 'badLogin', 'exit'],
    from: [...FIRST_TURN, 'send'],
    regions: ['control'],
    tells: (session) => [mail(session)],
  },
  'schedules, jobs and parking': {
    moves: ['schedule', 'hibernate', 'ownWake', 'jobStart', 'jobEnd', 'finished', 'finalText', 'tick'],
    from: [...FIRST_TURN, 'setLead'],
    regions: ['engine'],
    tells: ({ schedule, hold, jobs, jobEndedAt, turn }) => [
      Boolean(schedule),
      hold?.kind,
      jobs.length,
      typeof jobEndedAt,
      turn && [Boolean(turn.wakeAt), Boolean(turn.droppedAt)],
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
  'a stalled turn that reads messages': {
    moves: ['keepWaiting', 'checkIn', 'tick'],
    from: FIRST_TURN,
    identity: { capabilities: { ...capabilities, inputDuringTurn: true } },
    tells: (session) => [item(session)],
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
    regions: ['control'],
    tells: () => [],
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
  'conditions and their permission': {
    moves: [
      'waitOnCommand',
      'waitOnEvent',
      'waitSeen',
      'waitFailed',
      'waitCancelled',
      'event',
      'approve',
      'deny',
      'withdraw',
      'keepAlive',
      'exit',
      'tick',
    ],
    from: FIRST_TURN,
    identity: { capabilities: { ...capabilities, maxToolCallMs: 120_000 } },
    settings: { parkIdleEngineMinutes: 1440 },
    regions: ['consent'],
    tells: ({ waitCall }) => [waitCall?.until],
  },
  'events and watches beside the inbox': {
    moves: [
      'event',
      'watchMet',
      'read',
      'question',
      'finished',
      'nothing',
      'badLogin',
      'permission',
      'approve',
      'dismiss',
      'tick',
    ],
    from: [...FIRST_TURN, 'watch'],
    settings: { parkIdleEngineMinutes: 1440 },
    tells: (session) => [item(session)],
  },
  'an event and a watch in a terminal': corner(['attach', 'watch'], ['event', 'watchSeen', 'watchMet', 'tick']),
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
      'approve',
      'schedule',
      'interrupt',
      'takeover',
      'handoff',
      'tick',
    ],
    from: ['attach'],
    tells: (session) => [item(session)],
  },
  'a takeover or a handoff before the first turn': corner([], ['takeover', 'handoff']),
  'a handoff from a hold': corner([...FIRST_TURN, 'keepAlive'], ['handoff', 'read', 'finished', 'stop', 'takeover']),
  'a message that was written before a request': corner([...FIRST_TURN, 'permission', 'sendUnseen'], ['approve']),
  'a reply that a job keeps back': corner(
    [...FIRST_TURN, 'jobStart', 'finished'],
    ['jobServes', 'jobEnd', 'read', 'nothing', 'archive', 'tick'],
  ),
  'a takeover or a handoff beside a job': corner([...FIRST_TURN, 'jobStart', 'question'], ['takeover', 'handoff']),
  'a hold whose wait a question has ended': corner([...FIRST_TURN, 'nothing', 'questionTool', 'send'], ['tick']),
  'a time-out whose wait a question has ended': corner(
    [...FIRST_TURN, 'nothing', 'tick', 'questionTool', 'send'],
    ['tick'],
  ),
  'a long wait with its card off': corner([...FIRST_TURN, 'keepAlive', 'tick', 'toolStart', 'keepAlive'], ['tick'], {
    longWaitCardEnabled: false,
    waitingPeriodMinutes: 240,
  }),
  'work after a hand-back': corner(
    [...FIRST_TURN, ...Array.from({ length: 3 }, (): Move[] => ['nothing', 'tick', 'tick']).flat(), 'nothing', 'tick'],
    ['toolStart'],
  ),
  'an approved countdown whose turn is cut short': corner(
    [...FIRST_TURN, 'countdown', 'approve'],
    ['disconnect', 'exit', 'interrupt'],
  ),
  'a countdown whose next turn is interrupted': corner(
    [...FIRST_TURN, 'countdown', 'approve', 'finished', 'selfWake', 'interrupt'],
    ['cancelled'],
  ),
  'the spend cap in a silent turn': corner([...FIRST_TURN, 'tick', 'keepWaiting'], ['spend'], { maxUnattendedUsd: 1 }),
  'the limit of a wait in a silent turn': corner([...FIRST_TURN, 'tick', 'keepWaiting', 'slept'], ['jump']),
  'a report beside an unread item': corner([...FIRST_TURN, 'finished', 'setLead', 'selfWake'], ['finished']),
  'a late answer to a probe whose item is dismissed': corner(
    [...FIRST_TURN, 'waiting', 'tick', 'tick', 'dismiss'],
    ['ignore'],
  ),
}
