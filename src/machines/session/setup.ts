import { type AnyActorRef, sendTo, setup } from 'xstate'
import { holdMachine } from '../hold.js'
import { probeMachine } from '../probe.js'
import * as checkIn from './check-in.js'
import * as consent from './consent.js'
import type { WaitEnding } from './context.js'
import * as countdown from './countdown.js'
import { type ChartContext, type Draft, edit, type Edit, editOn, refuse } from './draft.js'
import { abandonProbe, endDroppedTurn, endTurn, judgeKeptBack } from './end-turn.js'
import * as output from './engine-output.js'
import type { ChartEvent } from './events.js'
import { loseProcess, noteExit, noteFailure, reconnect, retryTurn } from './failure.js'
import { guards } from './guards.js'
import * as inbox from './inbox.js'
import { noteJobEnd, noteJobStart, tellJobEnded } from './jobs.js'
import { noteKeptBackSeen } from './kept-back.js'
import * as mailbox from './mailbox.js'
import * as messages from './messages.js'
import * as outcomes from './outcomes.js'
import * as outside from './outside.js'
import { PROBE_PROMPT } from './prompts.js'
import { keepReply } from './replies.js'
import { answerRequest, closeRequests, noteRule, openRequest, refuseAnswer, snooze } from './requests.js'
import { postWake, setSchedule, skipMissedWakes } from './schedule.js'
import { configure, handOff } from './steering.js'
import * as stop from './stop.js'
import { taskActions, taskRefusals } from './task-actions.js'
import * as turn from './turn.js'
import { raiseBlockedMail, raiseSpendCap } from './unattended.js'
import * as waitCall from './wait-call.js'
import * as wait from './wait.js'

/** Tells the hold or the probe something, and when. */
const tell = (child: 'hold' | 'probe', type: 'activity' | 'due' | 'slept'): Edit =>
  sendTo<ChartContext, ChartEvent, undefined, AnyActorRef, ChartEvent, never, never>(
    child,
    ({ context, event }: { context: ChartContext; event: ChartEvent }) => ({ ...event, type, now: context.now }),
  )

/** What the event that ends a wait call has seen, or at the call's limit what the last look saw. */
const sawOf = ({ waitCall }: Draft, event: ChartEvent): string | undefined =>
  event.type === 'due.waitTool' ? waitCall?.seen : 'saw' in event ? event.saw : undefined

const endBlockingWait = (ended: WaitEnding): Edit =>
  edit((session, event) => {
    waitCall.answerWaitCall(session, ended, sawOf(session, event))
    waitCall.endWaitCall(session, ended, sawOf(session, event))
  })

const endDetachedWait = (ended: WaitEnding): Edit =>
  edit((session, event) => {
    if (ended !== 'message' && ended !== 'stopped') waitCall.wakeFromWaitCall(session, ended, sawOf(session, event))
    waitCall.endWaitCall(session, ended, sawOf(session, event))
  })

/** The name of each action of the session's chart, and the function that it stands for. */
const actions = {
  ...taskActions,

  // What the engine reports.
  noteProcess: editOn('process.started', output.noteProcess),
  noteReady: editOn('ready', output.noteReady),
  restartStall: edit(turn.restartStall),
  allowForStart: edit(turn.allowForStart),
  unblockTurn: edit((session) => session.raise({ type: 'turn.unblocked' })),
  noteText: editOn('text', output.noteText),
  keepReply: edit(({ turn, now }) => turn && keepReply(turn, now)),
  noteWithdrawn: editOn('message.withdrawn', messages.noteWithdrawn),
  noteToolStart: editOn('tool.started', output.noteToolStart),
  noteToolEnd: editOn('tool.ended', output.noteToolEnd),
  noteJobStart: editOn('job.started', (session, { job }) => noteJobStart(session, job)),
  noteJobEnd: editOn('job.ended', (session, { id, how }) => noteJobEnd(session, id, how)),
  noteOwnWake: editOn('wake.scheduled', output.noteOwnWake),
  noteUsage: editOn('usage', output.noteUsage),
  noteNotice: editOn('notice', output.noteNotice),
  noteUnknown: editOn('unknown', output.noteUnknown),
  noteRead: editOn('message.read', (session, { id }) => mailbox.noteRead(session, id)),
  noteTyped: editOn('user.typed', messages.noteTyped),
  openEngineTurn: edit((session, { type }) => turn.openEngineTurn(session, { fresh: type !== 'text' })),
  openRequest: editOn('request.opened', (session, { request, rule }) => openRequest(session, request, rule)),
  closeRequest: editOn('request.closed', (session, { id }) => {
    closeRequests(
      session,
      session.requests.filter((request) => request.id === id),
    )
    session.raise({ type: 'activity' })
  }),
  forgetIdleEngine: edit((session) => {
    loseProcess(session)
    closeRequests(session, session.requests)
  }),

  reconnect: edit(reconnect),

  // The routes to a verdict.
  judgeTurn: editOn('turn.ended', endTurn),
  judgeDroppedTurn: editOn('due.droppedSignal', (session, { advice }) => endDroppedTurn(session, advice)),
  judgeFailure: editOn('failed', noteFailure),
  judgeExit: editOn('process.exited', noteExit),
  abandonProbe: edit(abandonProbe),
  judgeKeptBack: edit(judgeKeptBack),
  forceInterrupt: edit(stop.forceInterrupt),

  // What a verdict leads to.
  deliverUnread: editOn('verdict.deliver', outcomes.deliverUnread),
  retryTurn: edit(retryTurn),
  rest: editOn('verdict.rest', outcomes.rest),
  raiseError: editOn('verdict.error', outcomes.raiseError),
  raiseQuestion: editOn('verdict.question', outcomes.raiseQuestion),
  returnToQuestion: editOn('verdict.standing', outcomes.returnToQuestion),
  sendGatePrompt: editOn('verdict.gate', outcomes.sendGatePrompt),
  askForCard: editOn('verdict.askCard', outcomes.askForCard),
  startProbe: editOn('verdict.probe', outcomes.startProbe),
  startHold: editOn('verdict.hold', outcomes.hold),
  handBackInstead: editOn('verdict.hold', outcomes.handBackInstead),
  raiseUpdateCard: editOn('verdict.update', outcomes.restWithUpdate),
  archive: editOn('verdict.archive', outcomes.archive),
  reportToLead: editOn('verdict.report', outcomes.reportToLead),
  raiseFinished: editOn('verdict.finish', outcomes.raiseFinished),
  raiseSpendCap: edit(raiseSpendCap),
  raiseBouncedReport: editOn('report.bounced', outcomes.raiseBouncedReport),
  breakDown: editOn('session.broke', (session, { message }) => outcomes.breakDown(session, message)),

  // The hold and the probe.
  stirHold: tell('hold', 'activity'),
  delayHold: tell('hold', 'slept'),
  endHoldWindow: tell('hold', 'due'),
  stirProbe: tell('probe', 'activity'),
  advanceProbe: tell('probe', 'due'),
  delayProbe: tell('probe', 'slept'),
  sendProbe: edit((session) => mailbox.prompt(session, 'probe', PROBE_PROMPT)),
  sendCheckIn: edit(checkIn.sendCheckIn),
  sendNudge: edit(checkIn.sendNudge),
  sendInboxCheckIn: edit(checkIn.sendInboxCheckIn),
  continueAfterRateLimit: edit(checkIn.continueAfterRateLimit),
  raiseWaitTimeout: edit(wait.raiseWaitTimeout),
  raiseLongWaitCard: edit(wait.raiseLongWaitCard),
  passLongWait: edit(wait.passLongWait),
  passWaitLimit: edit(wait.passWaitLimit),
  handBack: edit(wait.handBack),
  beginWait: edit((session) => (session.wait = wait.freshWait(session))),
  endWait: edit(wait.endWait),
  raiseStall: edit(turn.raiseStall),
  tellJobEnded: edit(tellJobEnded),
  discountSleep: editOn('machine.slept', (session, { ms }) => turn.discountSleep(session, ms)),

  // Messages.
  takeUserMessage: editOn('user.send', messages.takeUserMessage),
  answerWithMessage: editOn('user.send', messages.answerWithMessage),
  takeAgentMessage: editOn('agent.message', messages.takeAgentMessage),
  takeNotice: editOn('agent.tell', messages.takeNotice),
  takeBack: editOn('user.unsend', messages.takeBack),
  deliverNext: edit(mailbox.deliverNext),
  handToOpenTurn: edit((session) =>
    mailbox.lettersForOpenTurn(session).forEach((letter) => mailbox.hand(session, letter)),
  ),
  raiseBlockedMail: edit(raiseBlockedMail),
  setSchedule: editOn('user.schedule', (session, { schedule }) => setSchedule(session, schedule)),
  postWake: edit(postWake),
  skipMissedWakes: edit(skipMissedWakes),

  // The user's other actions.
  answerRequest: editOn('user.answer', (session, { requestId, answer, origin, rule, made }) => {
    session.origin = origin ?? session.origin
    answerRequest(session, requestId, answer, rule)
    if (made) noteRule(session, made)
  }),
  keepWaiting: edit(wait.keepWaiting),
  queueUserCheckIn: edit(checkIn.queueUserCheckIn),
  sendUserCheckIn: edit(checkIn.sendUserCheckIn),
  clearItem: edit((session) => {
    noteKeptBackSeen(session)
    inbox.clearItem(session)
  }),
  dismissCard: editOn('user.dismissCard', (session, { id }) => {
    if (session.cards.some((card) => card.id === id)) inbox.clearCard(session, id)
    else refuse(session, `${session.name} has no card "${id}"; look at its inbox again.`, 'not_found')
  }),
  raiseCard: editOn('card.raised', (session, { card }) => inbox.raiseCard(session, card)),
  clearCard: editOn('card.cleared', (session, { id }) => inbox.clearCard(session, id)),
  snooze: editOn('user.snooze', (session, { until }) => snooze(session, until)),
  endSnooze: edit(inbox.endSnooze),
  configure: editOn('user.configure', configure),
  handOff: editOn('user.handoff', handOff),
  interrupt: edit(stop.interrupt),
  beginStop: editOn('user.stop', stop.beginStop),
  finishStop: edit(stop.finishStop),
  recordStopped: edit(stop.recordStopped),
  recordArchived: edit(stop.recordArchived),
  takeOver: edit(stop.takeOver),

  // Parking. An engine keeps the login that it started with, so after a failed one only a new process helps.
  setParkTimer: edit(output.setParkTimer),
  parkAtOnce: edit((session) => (session.parkAt = session.now)),
  park: edit(output.park),

  // The `wait` tool.
  startWaitCall: editOn('wait.called', waitCall.startWaitCall),
  handWaitOver: edit((session) => waitCall.answerWaitCall(session, 'handed_over')),
  answerElapsed: endBlockingWait('elapsed'),
  answerConditionMet: endBlockingWait('condition'),
  answerMessageArrived: endBlockingWait('message'),
  answerStopped: endBlockingWait('stopped'),
  wakeElapsed: endDetachedWait('elapsed'),
  wakeConditionMet: endDetachedWait('condition'),
  yieldToMessage: endDetachedWait('message'),
  dropWaitCall: endDetachedWait('stopped'),
  answerFailed: endBlockingWait('failed'),
  answerDenied: endBlockingWait('denied'),
  wakeFailed: endDetachedWait('failed'),
  wakeDenied: endDetachedWait('denied'),
  noteSeen: editOn('wait.seen', waitCall.noteSeen),
  askToWatch: edit(consent.askToWatch),
  beginWatching: edit(consent.beginWatching),
  withdrawWatchRequest: edit(consent.withdrawWatchRequest),

  // Events, and the user's watches.
  takeEvent: editOn('event.arrived', outside.takeEvent),
  addWatch: editOn('user.watch', outside.addWatch),
  dropWatches: edit(outside.dropWatches),
  noteWatchSeen: editOn('watch.seen', outside.noteWatchSeen),
  giveUpWatches: edit(outside.giveUpWatches),
  endWatch: editOn('watch.ended', outside.endWatch),

  // The countdown.
  askForCountdown: editOn('countdown.called', countdown.askForCountdown),
  armCountdown: edit(countdown.armCountdown),
  runCountdown: edit(countdown.runCountdown),
  missCountdown: edit(countdown.missCountdown),
  noteCountdownResult: editOn('countdown.ran', countdown.noteCountdownResult),
  dropUnallowedCountdown: edit((session) => countdown.dropCountdown(session, 'it was not allowed')),
  dropCutOffCountdown: edit((session) => countdown.dropCountdown(session, 'its turn or session was cut short')),
  abortCountdown: edit((session) => countdown.dropCountdown(session, 'you aborted it')),
}

const refusal = (why: string): Edit => edit((session) => refuse(session, `${session.name} ${why}`))

/** Each gives the cause and the cure. An event whose transition has one of these is no choice. */
export const refusals = {
  ...taskRefusals,
  refuseKeepWaiting: refusal('has no timed-out wait, and Keep waiting applies only to one.'),
  refuseCheckIn: refusal(
    'is neither held nor timed out, so there is nothing to check in on; send it a message instead.',
  ),
  refuseDismiss: edit((session) => {
    const cure = session.is('supervised') ? 'approve, deny or answer it' : 'answer it in its terminal'
    const why = session.is('requestOpen')
      ? `is blocked on a request, which cannot be dismissed; ${cure}.`
      : 'has nothing in the inbox to dismiss.'
    refuse(session, `${session.name} ${why}`)
  }),
  refuseAnswer: edit(refuseAnswer),
  refuseSnooze: refusal('has nothing in the inbox to snooze.'),
  refuseInterrupt: refusal('has no turn under way to interrupt; use stop to end its wait and its jobs.'),
  refuseAbort: refusal('has no countdown that can still be aborted.'),
  refuseClosed: refusal('is stopped or archived, and only a message from the user starts it again.'),
  refuseOutsideTurn: refusal('has no turn under way, and this tool works only during one.'),
  refuseSecondCountdown: refusal('has a countdown already, and a session has one at a time.'),
  refuseSecondWait: edit(waitCall.refuseSecondWait),
  refuseSecondTerminal: refusal('is in a terminal already; go on with it there, or stop it first.'),
  refuseWhileStopping: refusal('is being stopped; try again when it has.'),
  refuseNoConversation: refusal('has no conversation yet; send it a message first.'),
  refuseInTurn: refusal('is in a turn; wait for its end, or interrupt it first.'),
  refuseWithJob: refusal(
    'has a background job that would end with its engine; wait for it, or stop the session first.',
  ),
  refuseInTerminal: edit((session) => {
    const where = session.is('attached') ? 'is attached from its own terminal' : 'was taken over in a terminal'
    refuse(session, `${session.name} ${where}, so Bide cannot reach its agent; do that in the terminal.`, 'unsupported')
  }),
}

export const sessionSetup = setup({
  types: { context: {} as ChartContext, input: {} as ChartContext, events: {} as ChartEvent },
  actors: { hold: holdMachine, probe: probeMachine },
  actions: { ...actions, ...refusals },
  guards,
})
