import { mayNudge, owesCheckIn } from './check-in.js'
import type { ChartEvent } from './edit.js'
import { endsATurn } from './end-turn.js'
import { currentItem } from './inbox.js'
import { lettersForOpenTurn, mailIsBlocked, nextLetter } from './mailbox.js'
import { parkTimerIsStale } from './park.js'
import type { Session, Verdict } from './session.js'
import { overSpendCap } from './unattended.js'
import { mailForWaitCall } from './wait-call.js'

type Guard = (args: { context: Session; event: ChartEvent }) => boolean

const when =
  (test: (session: Session, event: ChartEvent) => unknown): Guard =>
  ({ context, event }) =>
    Boolean(test(context, event))

const verdictIs = (outcome: Verdict['outcome']): Guard => when(({ verdict }) => verdict?.outcome === outcome)
const nudgeIs = (nudge: number): Guard => when(({ turn }) => turn?.nudge === nudge)
const callIdOf = (event: ChartEvent): string | undefined => ('callId' in event ? event.callId : undefined)

const NEEDS_AUTOMATIC_TURN = new Set<Verdict['outcome'] | undefined>(['retry', 'gate', 'askCard', 'probe', 'hold'])
const ACTS_WHILE_STOPPING = /^(user|card|machine|session|wait|countdown)\.|^(usage|message\.read|agent\.message)$/

export const guards = {
  // The verdict of a turn's end.
  userHasWritten: verdictIs('deliver'),
  mayRetry: verdictIs('retry'),
  nothingChanged: verdictIs('stay'),
  wasInterrupted: verdictIs('rest'),
  hasFailed: verdictIs('error'),
  asksAQuestion: verdictIs('question'),
  questionStands: verdictIs('standing'),
  gateAdvances: verdictIs('gate'),
  lacksACard: verdictIs('askCard'),
  mightBeWaiting: verdictIs('probe'),
  isWaiting: verdictIs('hold'),
  hasAnUpdate: verdictIs('update'),
  asksToBeArchived: verdictIs('archive'),
  reportsToALead: when(({ reportsTo }) => reportsTo),
  cannotAffordIt: when((session) => NEEDS_AUTOMATIC_TURN.has(session.verdict?.outcome) && overSpendCap(session)),

  // What is under way.
  turnIsOpen: when(({ turn }) => turn),
  noTurnIsOpen: when(({ turn }) => !turn),
  turnIsStalled: when(({ turn }) => turn?.stallAt === null),
  turnIsStirring: when(({ turn }) => turn?.stallAt !== null),
  turnIsACheckIn: when(({ turn }) => turn?.openedBy === 'auto_check_in'),
  isFirstNudge: nudgeIs(1),
  isSecondNudge: nudgeIs(2),
  isThirdNudge: nudgeIs(3),
  hasHold: when(({ hold }) => hold),
  holdIsGone: when(({ hold }) => !hold),
  hasProbe: when(({ probe }) => probe),
  probeIsGone: when(({ probe }) => !probe),
  agentStirred: when(({ stirred }) => stirred),
  opensATurn: when(({ turn, mailbox }, event) => {
    if (turn) return false
    if (event.type === 'message.read') return mailbox.some(({ id, state }) => id === event.id && state === 'handed')
    return event.type === 'text' && !event.subAgent && event.text.trim() !== ''
  }),
  endsATurn: when((session, event) => event.type === 'turn.ended' && endsATurn(session, event)),
  isIdleEngine: when(({ turn, hold, probe, mailbox, control }) => {
    return control !== 'attached' && !turn && !hold && !probe && !mailbox.some(({ state }) => state === 'handed')
  }),
  comesTooLate: when((_, event) => event.type === 'user.typed' || !ACTS_WHILE_STOPPING.test(event.type)),
  stopsForGood: when(({ stopping }) => stopping === 'stopped'),
  stopsToArchive: when(({ stopping }) => stopping === 'archived'),
  suspends: when((_, event) => event.type === 'user.stop' && event.to === 'suspended'),
  parkTimerIsStale: when(parkTimerIsStale),

  // The end of a hold, and the limits of a wait.
  waitsOutARateLimit: when(({ hold }) => hold?.kind === 'rate_limit'),
  owesCheckIn: when(owesCheckIn),
  mayNudge: when(mayNudge),
  overSpendCap: when(overSpendCap),
  waitIsOverdue: when(({ wait }) => wait?.overdue),
  timeOutIsOverdue: when(({ wait, item }) => wait?.overdue && (item?.detail === 'silent' || item?.detail === 'idle')),

  // The inbox and the mailbox.
  hasItem: when(({ item }) => item),
  inboxIsEmpty: when(({ item }) => !item),
  hasAnythingInInbox: when(currentItem),
  itemMayBeDismissed: when(({ item, requests }) => item && requests.length === 0),
  waitTimedOut: when(({ item }) => item?.reason === 'wait_timeout'),
  requestIsOpen: when(({ requests }) => requests.length > 0),
  noRequestIsOpen: when(({ requests }) => requests.length === 0),
  messageIsNext: when((session) => !session.turn && nextLetter(session)),
  userMessageIsNext: when((session) => nextLetter(session)?.from === 'user'),
  turnCanReadMail: when((session) => lettersForOpenTurn(session).length > 0),
  mailIsBlocked: when(mailIsBlocked),
  isInATerminal: when(({ control }) => control !== 'bide'),
  isAttached: when(({ control }) => control === 'attached'),
  isTakenOver: when(({ control }) => control === 'takeover'),

  // The agent's tools.
  isKnownWaitCall: when(({ waitCall, waitResult }, event) =>
    [waitCall?.callId, waitResult?.callId].includes(callIdOf(event)),
  ),
  isThisWaitCall: when(({ waitCall }, event) => waitCall?.callId === callIdOf(event)),
  waitCallHasMail: when((session) => mailForWaitCall(session).length > 0),
  waitCallIsCutOff: when(({ stopping, turn, control }) => stopping || turn?.cancelAt || control !== 'bide'),
  isKnownCountdown: when(({ countdown, countdownAnswer }, event) =>
    [countdown?.callId, countdownAnswer?.callId].includes(callIdOf(event)),
  ),
  isThisCountdown: when(({ countdown }, event) => countdown?.callId === callIdOf(event)),
  countdownIsAllowed: when(
    ({ countdown, countdownAnswer }) => countdownAnswer?.allowed && countdownAnswer.callId === countdown?.callId,
  ),
  countdownIsGone: when(({ countdown }) => !countdown),
  countdownIsNotAsking: when(({ requests }) => !requests.some((request) => request.countdown)),
  countdownsTurnHasEnded: when(({ countdown, turn }) => countdown?.dueAt || !turn),
  passedWhileDown: when((_, event) => 'missed' in event && event.missed),
}
