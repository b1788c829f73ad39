import { type AnyActorRef, assign, sendTo } from 'xstate'
import * as checkIn from './check-in.js'
import type { WaitEnding } from './context.js'
import * as countdown from './countdown.js'
import { type ChartEvent, edit, editFor, editOn } from './edit.js'
import { abandonProbe, endDroppedTurn, endTurn } from './end-turn.js'
import * as output from './engine-output.js'
import { loseProcess, noteExit, noteFailure, retryTurn } from './failure.js'
import * as inbox from './inbox.js'
import { forceInterrupt, interrupt } from './interrupt.js'
import { noteJobEnd, noteJobStart, tellJobEnded } from './jobs.js'
import * as mailbox from './mailbox.js'
import * as messages from './messages.js'
import * as outcomes from './outcomes.js'
import { park, setParkTimer } from './park.js'
import { answerRequest, closeRequests, openRequest } from './requests.js'
import { postWake, setSchedule, skipMissedWakes } from './schedule.js'
import { refuse, type Session } from './session.js'
import { beginStop, finishStop } from './stop.js'
import { takeOver } from './take-over.js'
import * as turn from './turn.js'
import { raiseBlockedMail, raiseSpendCap } from './unattended.js'
import * as waitCall from './wait-call.js'
import * as wait from './wait.js'

/** Tells the hold or the probe something, and when. */
const tell = (child: 'hold' | 'probe', type: 'activity' | 'due'): ReturnType<typeof edit> =>
  sendTo<Session, ChartEvent, undefined, AnyActorRef, ChartEvent, never, never>(
    child,
    ({ context }: { context: Session }) => ({
      type,
      now: context.now,
    }),
  )

const endBlockingWait = (ended: WaitEnding): ReturnType<typeof edit> =>
  edit((session) => {
    waitCall.answerWaitCall(session, ended)
    waitCall.endWaitCall(session, ended)
  })

const endDetachedWait = (ended: WaitEnding): ReturnType<typeof edit> =>
  edit((session) => {
    if (ended === 'elapsed' || ended === 'condition') waitCall.wakeFromWaitCall(session, ended)
    waitCall.endWaitCall(session, ended)
  })

/** The name of each action of the session's chart, and the function that it stands for. */
export const actions = {
  // What the engine reports.
  noteProcess: editOn('process.started', output.noteProcess),
  noteReady: editOn('ready', output.noteReady),
  noteActivity: edit(turn.noteActivity),
  noteText: editOn('text', output.noteText),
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
  openRequest: editOn('request.opened', (session, { request }) => openRequest(session, request)),
  closeRequest: editOn('request.closed', (session, { id }) => {
    closeRequests(
      session,
      session.requests.filter((request) => request.id === id),
    )
    turn.noteActivity(session)
  }),
  forgetIdleEngine: edit((session) => {
    loseProcess(session)
    closeRequests(session, session.requests)
  }),

  // The routes to a verdict.
  judgeTurn: editOn('turn.ended', endTurn),
  judgeDroppedTurn: editOn('due.droppedSignal', (session, { advice }) => endDroppedTurn(session, advice)),
  judgeFailure: editOn('failed', (session, event) => noteFailure(session, event, event.advice?.resetSlot)),
  judgeExit: editOn('process.exited', (session, event) => noteExit(session, event, event.advice?.resetSlot)),
  abandonProbe: edit(abandonProbe),
  forceInterrupt: edit(forceInterrupt),

  // What a verdict leads to.
  deliverUnread: editFor('deliver', outcomes.deliverUnread),
  retryTurn: edit(retryTurn),
  rest: editFor('rest', outcomes.rest),
  raiseError: editFor('error', outcomes.raiseError),
  raiseQuestion: editFor('question', outcomes.raiseQuestion),
  returnToQuestion: editFor('standing', outcomes.returnToQuestion),
  sendGatePrompt: editFor('gate', outcomes.sendGatePrompt),
  askForCard: editFor('askCard', outcomes.askForCard),
  startProbe: editFor('probe', outcomes.startProbe),
  startHold: editFor('hold', outcomes.hold),
  raiseUpdateCard: editFor('update', outcomes.restWithUpdate),
  archive: editFor('archive', outcomes.archive),
  reportToLead: editFor('finish', outcomes.reportToLead),
  raiseFinished: editFor('finish', outcomes.raiseFinished),
  raiseSpendCap: edit(raiseSpendCap),
  raiseBouncedReport: editOn('report.bounced', outcomes.raiseBouncedReport),
  breakDown: editOn('session.broke', (session, { message }) => outcomes.breakDown(session, message)),

  // The hold and the probe.
  stirHold: tell('hold', 'activity'),
  endHoldWindow: tell('hold', 'due'),
  stirProbe: tell('probe', 'activity'),
  advanceProbe: tell('probe', 'due'),
  calm: assign<Session, ChartEvent, undefined, ChartEvent, never>({ stirred: false }),
  moveHold: editOn('hold.moved', ({ hold }, { dueAt }) => Object.assign(hold ?? {}, { dueAt })),
  moveProbe: editOn('probe.moved', ({ probe }, { dueAt }) => Object.assign(probe ?? {}, { dueAt })),
  sendProbe: edit(outcomes.sendProbe),
  sendCheckIn: edit(checkIn.sendCheckIn),
  sendNudge: edit(checkIn.sendNudge),
  sendInboxCheckIn: edit(checkIn.sendInboxCheckIn),
  continueAfterRateLimit: edit(checkIn.continueAfterRateLimit),
  raiseWaitTimeout: edit(wait.raiseWaitTimeout),
  raiseLongWaitCard: edit(wait.raiseLongWaitCard),
  passLongWait: edit(wait.passLongWait),
  passWaitLimit: edit(wait.passWaitLimit),
  handBack: edit(wait.handBack),
  endWait: edit(wait.endWait),
  raiseStall: edit(turn.raiseStall),
  tellJobEnded: edit(tellJobEnded),
  discountSleep: editOn('machine.slept', (session, { ms }) => turn.discountSleep(session, ms)),

  // Messages.
  takeUserMessage: editOn('user.send', messages.takeUserMessage),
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
  answerRequest: editOn('user.answer', (session, { requestId, answer }) => answerRequest(session, requestId, answer)),
  keepWaiting: edit(wait.keepWaiting),
  sendUserCheckIn: edit(checkIn.sendUserCheckIn),
  dismiss: edit((session) => {
    if (session.turn?.stallAt === null) turn.restartStall(session)
    inbox.clearItem(session)
  }),
  dismissCard: editOn('user.dismissCard', (session, { id }) => {
    if (session.cards.some((card) => card.id === id)) inbox.clearCard(session, id)
    else refuse(session, `${session.name} has no card "${id}"; look at its inbox again.`, 'not_found')
  }),
  raiseCard: editOn('card.raised', (session, { card }) => inbox.raiseCard(session, card)),
  clearCard: editOn('card.cleared', (session, { id }) => inbox.clearCard(session, id)),
  snooze: editOn('user.snooze', (session, { until }) => inbox.snooze(session, until)),
  endSnooze: edit(inbox.endSnooze),
  configure: editOn('user.configure', (session, { overrides = session.overrides, reportsTo = session.reportsTo }) => {
    Object.assign(session, { overrides, reportsTo })
  }),
  interrupt: edit(interrupt),
  beginStop: editOn('user.stop', beginStop),
  beginStopAgain: editOn('user.stop', (session, event) => {
    beginStop(session, { ...event, to: session.decision?.outcome === 'archive' ? 'archived' : 'stopped' })
  }),
  finishStop: edit(finishStop),
  setParkTimer: edit(setParkTimer),
  park: edit(park),
  takeOver: edit(takeOver),
  takeBackControl: edit((session) => Object.assign(session, { control: 'bide' })),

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

  // The countdown.
  askForCountdown: editOn('countdown.called', countdown.askForCountdown),
  approveCountdown: edit(countdown.approveCountdown),
  armCountdown: edit(countdown.armCountdown),
  runCountdown: edit(countdown.runCountdown),
  missCountdown: edit(countdown.missCountdown),
  noteCountdownResult: editOn('countdown.ran', countdown.noteCountdownResult),
  dropUnallowedCountdown: edit((session) => countdown.dropCountdown(session, 'it was not allowed')),
  dropCutOffCountdown: edit((session) => countdown.dropCountdown(session, 'its turn or session was cut short')),
  abortCountdown: edit((session) => countdown.dropCountdown(session, 'you aborted it')),
}
