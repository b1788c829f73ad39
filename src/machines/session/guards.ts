import { and, type GuardPredicate, not, or, stateIn } from 'xstate'
import { HOLD_KINDS } from '../../detect/hold-kinds.js'
import { isOwedCheckIn } from './check-in.js'
import { permissionFor } from './consent.js'
import type { ChartContext } from './draft.js'
import { endsATurn } from './end-turn.js'
import { hasNothingToDo } from './engine-output.js'
import type { ChartEvent } from './events.js'
import { isPassingFailure } from './failure.js'
import { currentItem } from './inbox.js'
import { liveJobs } from './jobs.js'
import { MAX_COUNTED_CHECK_INS } from './limits.js'
import { lettersForOpenTurn, mailIsBlocked, nextLetter } from './mailbox.js'
import type { Mode } from './modes.js'
import { isAwaitedEvent } from './outside.js'
import { wasSeen } from './seen.js'
import { readsOnlyAfter } from './turn.js'
import { overSessionCap, overSpendCap } from './unattended.js'
import { mailForWaitCall } from './wait-call.js'

type Guard = GuardPredicate<ChartContext, ChartEvent, unknown, never>

const when =
  (test: (session: ChartContext, event: ChartEvent) => unknown): Guard =>
  ({ context, event }) =>
    Boolean(test(context, event))
const all = (...guards: Guard[]): Guard => and(guards) as Guard
const any = (...guards: Guard[]): Guard => or(guards) as Guard
const none = (...guards: Guard[]): Guard => not(any(...guards)) as Guard
const within = (...modes: Mode[]): Guard => any(...modes.map((mode) => stateIn(`#${mode}`) as Guard))
const outside = (...modes: Mode[]): Guard => none(within(...modes))

const owedAtEnd = (event: ChartEvent): string | false =>
  event.type === 'xstate.done.actor.hold' && HOLD_KINDS[event.output.kind].owed
const callIdOf = (event: ChartEvent): string | undefined => ('callId' in event ? event.callId : undefined)

const turnIsOpen = within('working', 'answering', 'abandoning')
const noRequestIsOpen = when(({ requests }) => requests.length === 0)
const nothingIsHanded = when(({ mailbox }) => !mailbox.some(({ state }) => state === 'handed'))
/** What an agent wrote during a merge would be removed with its worktree. */
const mayCheckIn = all(within('supervised'), within('unmerged'), outside('handedBack'))
const mayNudge = all(
  when(({ settings }, event) => owedAtEnd(event) === 'nudges' && settings.autoNudgeEnabled),
  mayCheckIn,
)
const isOverdue = all(within('overdue'), noRequestIsOpen)
const engineIsIdle = all(
  within('idle', 'closed'),
  outside('engineClosed', 'takenOver', 'attached'),
  when(hasNothingToDo),
  nothingIsHanded,
)
const suspends = when((_, event) => event.type === 'user.stop' && event.to === 'suspended')
const leavesAnItem = any(
  when(({ item }) => item && item.detail !== 'stalled'),
  all(within('requestOpen'), outside('attached')),
)

/** Neither the queue, nor a check, nor a merge keeps a message from opening a turn. */
const isFreeForMail = all(within('unmerged'), outside('queued', 'preparing', 'checking'))
const firstTurnIsNext = all(
  when((session) => session.turns === 0 && nextLetter(session)),
  isFreeForMail,
)
const mustQueue = when(
  ({ task, settings }) => task?.after.length || settings.maxRunning !== null || settings.maxDailyUsd !== null,
)
const hasWorktree = when(({ task }) => task?.worktree)

const KEEPS_WAITING = /^verdict\.(deliver|retry|gate|hold|probe|askCard|stay)$/
const ACTS_WHILE_STOPPING =
  /^(user|merge|worktree|card|machine|session|wait|countdown)\.|^(usage|message\.read|agent\.message|event\.arrived)$/

/** Each guard of the session's chart: in plain words, which finish "This is taken if …", and as a test. */
const GUARDS = {
  // The turn.
  turnIsOpen: ['a turn is under way', turnIsOpen],
  noTurnIsOpen: ['no turn is under way', none(turnIsOpen)],
  isInATurn: ['a turn, a probe or a request is under way', within('working', 'probing', 'requestOpen')],
  opensATurn: [
    'the agent reads or writes something with no turn open',
    all(
      none(turnIsOpen),
      when(({ mailbox }, event) =>
        event.type === 'message.read'
          ? mailbox.some(({ id, state }) => id === event.id && state === 'handed')
          : event.type === 'text' && !event.subAgent && event.text.trim() !== '',
      ),
    ),
  ],
  endsATurn: [
    'a turn is open, or the end brings a reply that Bide has not judged',
    when((session, event) => event.type === 'turn.ended' && endsATurn(session, event)),
  ],
  turnIsCutOff: [
    'the turn is being cancelled, the session stopped, or it is in a terminal',
    within('cancelling', 'abandoning', 'stopping', 'takenOver', 'attached'),
  ],

  // The end of a hold, and the limits of a wait.
  lastJobIsAService: [
    'the one job that keeps its reply back proves to be a watcher or a server',
    all(
      when(
        ({ jobs, keptBack, turns }, event) =>
          event.type === 'job.started' &&
          event.job.service &&
          keptBack.at(-1)?.turn.number === turns &&
          jobs
            .filter(({ service }) => !service)
            .map(({ id }) => id)
            .join() === event.job.id,
      ),
      noRequestIsOpen,
    ),
  ],
  waitsOutARateLimit: [
    'the hold waited for a rate limit to reset, and its work is not handed in',
    all(
      when((_, event) => owedAtEnd(event) === 'continue'),
      within('unmerged'),
    ),
  ],
  owesCheckIn: [
    'the agent said that it would be back, and has not been idle for too long or checked on already',
    all(
      when((session, event) => event.type === 'xstate.done.actor.hold' && isOwedCheckIn(session, event.output)),
      mayCheckIn,
    ),
  ],
  owesFirstNudge: [
    'autoNudgeEnabled is on, and this silence has had no check-in',
    all(mayNudge, outside('nudgedOnce', 'nudgedTwice', 'nudgedThrice')),
  ],
  owesSecondNudge: [
    'autoNudgeEnabled is on, and this silence has had one check-in',
    all(mayNudge, within('nudgedOnce')),
  ],
  owesThirdNudge: [
    'autoNudgeEnabled is on, and this silence has had two check-ins',
    all(mayNudge, within('nudgedTwice')),
  ],
  hadNoInboxCheckIn: [
    'Bide has not yet checked in on a time-out of this wait',
    when(({ wait }) => !wait?.inboxCheckIns),
  ],
  hadOneInboxCheckIn: [
    'Bide has checked in once on a time-out of this wait',
    when(({ wait }) => wait?.inboxCheckIns === 1),
  ],
  checkInsAreSpent: [
    'Bide has checked in on three time-outs of this wait',
    any(
      within('handedBack'),
      when(({ wait }) => wait && wait.inboxCheckIns >= MAX_COUNTED_CHECK_INS),
    ),
  ],
  waitHasPassedItsLimit: ['the wait has passed its limit', within('overdue')],
  waitIsOverdue: ['the wait has passed its limit, and no request is open', isOverdue],
  timeOutIsOverdue: [
    'the wait has passed its limit while its time-out was in the inbox',
    all(
      when(({ item }) => item?.detail === 'silent' || item?.detail === 'idle'),
      isOverdue,
    ),
  ],
  longWaitCardIsOff: ['longWaitCardEnabled is off', when(({ settings }) => !settings.longWaitCardEnabled)],
  verdictEndsWait: ['the session finishes, asks, fails or rests', when((_, { type }) => !KEEPS_WAITING.test(type))],
  requestAsks: [
    'the request is a question or a plan',
    when((_, event) => event.type === 'request.raised' && event.kind !== 'permission'),
  ],
  overSpendCap: ['a cap on its cost or tokens has been passed', when(overSpendCap)],
  holdIsUnaffordable: [
    'a cap on its cost or tokens has been passed, and nothing from you is waiting',
    all(
      when((session) => overSpendCap(session) && !nextLetter(session)),
      noRequestIsOpen,
    ),
  ],

  // The inbox and the mailbox.
  hasItem: ['it has an item in the inbox', when(({ item }) => item)],
  hasAnythingInInbox: ['it has an item or a request in the inbox', when(currentItem)],
  isIdleInInbox: ['it is surfaced, with no turn under way', within('surfaced')],
  needsTheUser: ['it is in the inbox already', within('surfaced', 'stalled', 'requestOpen')],
  waitTimedOut: ['its item is a time-out', when(({ item }) => item?.reason === 'wait_timeout')],
  wroteUnseen: [
    'you wrote it without the request in view',
    when((session, event) => event.type === 'user.send' && !wasSeen(session, event.seen)),
  ],
  checkInCannotBeRead: [
    'its item is a time-out, and the turn can read no message for now',
    when((session) => session.item?.reason === 'wait_timeout' && readsOnlyAfter(session)),
  ],
  turnCannotRead: ['the turn can read no message for now', when(readsOnlyAfter)],
  noRequestIsOpen: ['no request is open', noRequestIsOpen],
  messageIsNext: ['a message waits in the mailbox', all(when(nextLetter), within('supervised'), isFreeForMail)],
  userMessageIsNext: [
    'a message from you waits in the mailbox',
    all(
      when((session) => nextLetter(session)?.from === 'user'),
      within('supervised'),
      within('unmerged'),
    ),
  ],
  mailIsBlocked: [
    'a message waits behind the spend cap, or behind the bound on messages between agents',
    all(when(mailIsBlocked), isFreeForMail, noRequestIsOpen),
  ],
  turnCanReadMail: [
    'a message waits that this engine can read in mid-turn',
    all(
      when((session) => lettersForOpenTurn(session).length > 0),
      outside('cancelling'),
    ),
  ],

  // The engine.
  engineIsIdle: ['the engine can be resumed, and has no turn, job, request or message', engineIsIdle],
  engineIsInUse: ['the engine has something to do, or is closed', none(engineIsIdle)],
  engineWasIdle: ['nothing was waiting on the engine', all(outside('held', 'attached'), nothingIsHanded)],
  engineHasAJob: ['a job would end with the engine', when(({ jobs }) => jobs.some(({ found }) => !found))],
  engineHasWork: [
    'a job that is no server or watcher would end with the engine',
    when(({ jobs }) => jobs.some(({ found, service }) => !found && !service)),
  ],
  hasNoConversation: ['the engine has no conversation yet', when(({ conversationId }) => !conversationId)],
  mayReconnect: [
    'the connection was lost, and not for the third time in a row',
    all(within('supervised'), when(isPassingFailure)),
  ],

  // The queue, the check and the worktree.
  firstTurnMustQueue: [
    'its first turn is next, and it comes after other sessions or under maxRunning or maxDailyUsd',
    all(firstTurnIsNext, within('supervised'), mustQueue),
  ],
  firstTurnNeedsWorktree: ['its first turn is next, and it is to have a worktree', all(firstTurnIsNext, hasWorktree)],
  firstTurnMustWait: [
    'its first turn is next, and has to wait for the queue or a worktree',
    all(firstTurnIsNext, within('supervised'), any(mustQueue, hasWorktree)),
  ],
  noMessageWaits: ['its prompt was taken back', none(when(nextLetter))],
  hasObstacle: ['it waits for more than a slot', when(({ task }) => task?.obstacles.length)],
  hasWorktree: ['it has a worktree', hasWorktree],
  hasNoWorktree: ['it has no worktree', none(hasWorktree)],
  hasNotStarted: ['it has had no turn', when(({ turns }) => turns === 0)],
  isInATerminal: ['it is in a terminal', outside('supervised')],
  isAtWork: [
    'a turn, a request, a check or a job is under way',
    any(
      within('working', 'probing', 'requestOpen', 'checking'),
      when((session) => liveJobs(session).length > 0),
    ),
  ],
  isThisRun: [
    'it is about the command under way',
    when(({ task }, event) => 'run' in event && event.run === task?.run?.id),
  ],
  mergeGoesBack: [
    'the merge met a conflict or a failure that the agent can mend, and the agent is idle',
    all(
      when((_, event) => event.type === 'merge.failed' && event.forAgent),
      within('merging'),
      within('idle', 'closed'),
    ),
  ],
  passesSessionCap: [
    'this takes it past maxSessionUsd or maxSessionTokens, and no request is open',
    all(
      when((session, event) => event.type === 'usage' && overSessionCap(session, event)),
      noRequestIsOpen,
      outside('cancelling'),
    ),
  ],

  // Stopping.
  isStopping: ['it is being stopped', within('stopping')],
  archives: ['you archive it', when((_, event) => event.type === 'user.stop' && event.to === 'archived')],
  suspends: ['only its processes are to end', suspends],
  suspensionLosesNothing: [
    'only its processes are to end, and it was idle or leaves an item',
    all(suspends, outside('queued'), any(outside('working', 'probing', 'held', 'preparing', 'checking'), leavesAnItem)),
  ],
  comesTooLate: [
    'it is the output of an engine that is being ended',
    when((_, { type }) => type === 'user.typed' || !ACTS_WHILE_STOPPING.test(type)),
  ],

  // The agent's tools.
  isKnownWaitCall: [
    'this call was made before, and is only asked again',
    when(({ waitCall, waitResult }, event) => [waitCall?.callId, waitResult?.callId].includes(callIdOf(event))),
  ],
  isThisWaitCall: [
    'it is about the call under way',
    when(({ waitCall }, event) => waitCall?.callId === callIdOf(event)),
  ],
  waitCallHasMail: ['a message has arrived for the agent', when((session) => mailForWaitCall(session).length > 0)],
  awaitedEventIsHere: [
    'the event that it waits for has arrived',
    when((session) => mailForWaitCall(session).some((letter) => isAwaitedEvent(session, letter))),
  ],
  conditionNeedsPermission: [
    'its condition is a command, or an address beyond this machine',
    when(({ waitCall }) => permissionFor(waitCall?.until)),
  ],
  isAskingToWatch: ['its request is unanswered', within('askingToWatch')],
  isKnownCountdown: [
    'this countdown was asked for before, and is only asked again',
    when(({ countdown, countdownAnswer }, event) =>
      [countdown?.callId, countdownAnswer?.callId].includes(callIdOf(event)),
    ),
  ],
  isThisCountdown: [
    'it is about the countdown under way',
    when(({ countdown }, event) => countdown?.callId === callIdOf(event)),
  ],
  passedWhileDown: ['its time passed while Bide was down', when((_, event) => 'missed' in event && event.missed)],
} satisfies Record<string, [description: string, test: Guard]>

const column = <Cell>(cell: (row: [string, Guard]) => Cell): Record<keyof typeof GUARDS, Cell> =>
  Object.fromEntries(Object.entries(GUARDS).map(([name, row]) => [name, cell(row)])) as Record<
    keyof typeof GUARDS,
    Cell
  >

export const guardDescriptions = column(([description]) => description)
export const guards = column(([, test]) => test)
