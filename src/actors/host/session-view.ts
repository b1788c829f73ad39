import { cutEnd, cutStart } from '../../detect/cut-text.js'
import type { SessionContext } from '../../machines/session/context.js'
import { currentItem } from '../../machines/session/inbox.js'
import { MAX_ITEM_CHARS } from '../../machines/session/limits.js'
import { isWritten } from '../../machines/session/mailbox.js'
import type { DeadlineKind, SessionView } from '../contract/views.js'
import { deadlinesIn, type SessionSnapshot, stateOf, statusOf } from '../store/session-record.js'

const MAILBOX_PREVIEW_CHARS = 2000

const WHAT_HAPPENS: Record<DeadlineKind, string> = {
  schedule: 'the schedule wakes it',
  longWait: 'the wait counts as a long one',
  waitLimit: 'the wait is handed back to you',
  waitTool: 'its wait call ends',
  waitHandOver: "its wait call returns before the engine's time-out, and Bide holds it",
  hold: 'the hold ends, and Bide checks in or calls you',
  probe: 'Bide stops waiting for an answer, and shows you the reply',
  droppedSignal: 'its last message counts as the end of the turn',
  stall: 'if it stays silent, Bide calls you',
  jobEnded: 'unless it wakes itself, Bide tells it that its job ended',
  inboxCheckIn: 'unless you act, Bide checks in',
  snooze: 'it returns to the inbox',
  countdown: "the countdown's command runs",
  cancel: 'if the turn has not ended, the engine is closed',
  park: 'its idle engine is closed until the next message',
}

function whatHappens(kind: DeadlineKind, { probe, hold }: SessionContext): string {
  if (kind === 'probe' && !probe?.sent) return 'Bide asks the agent whether it is waiting'
  if (kind === 'hold' && hold?.kind === 'rate_limit') return 'Bide tells it to continue'
  if (kind === 'hold' && hold?.kind === 'extended') return 'the hold ends, and Bide calls you'
  return WHAT_HAPPENS[kind]
}

export function viewOf(snapshot: SessionSnapshot): SessionView {
  const { context } = snapshot
  const { id, name, engine, cwd, createdAt, updatedAt, cards, hold, jobs, countdown, schedule } = context
  const { reportsTo, permissions, control, capabilities, decision, lastReplySeq, wait, waitCall, usage } = context
  const item = currentItem(context)
  const hasCost = capabilities.cost || usage.costUsd > 0
  return {
    id,
    name,
    engine,
    cwd,
    createdAt,
    updatedAt,
    status: statusOf(snapshot),
    state: stateOf(snapshot),
    inbox: item?.snoozedUntil === null ? { ...item, text: cutStart(item.text, MAX_ITEM_CHARS) } : null,
    snoozedUntil: item?.snoozedUntil ?? null,
    requests: context.requests.map(({ raisedAt, snoozedUntil, countdown: _, ...request }) => request),
    cards,
    hold: context.requests.length > 0 ? null : hold,
    nudge: context.turn?.nudge ?? null,
    waiting: wait && { since: wait.startedAt, on: wait.on, nudges: wait.nudges, inboxCheckIns: wait.inboxCheckIns },
    decision,
    next: deadlinesIn(snapshot).map((deadline) => ({ ...deadline, text: whatHappens(deadline.kind, context) })),
    mailbox: context.mailbox.filter(isWritten).map(({ id, from, text, state, sentAt, sender }) => {
      return { id, from, text: cutEnd(text, MAILBOX_PREVIEW_CHARS), state, sentAt, ...(sender && { sender }) }
    }),
    jobs,
    waitCall: waitCall && {
      callId: waitCall.callId,
      reason: waitCall.reason,
      startedAt: waitCall.startedAt,
      dueAt: waitCall.dueAt,
      until: waitCall.until,
    },
    countdown,
    schedule,
    reportsTo,
    permissions,
    control,
    capabilities,
    enginePid: context.process.pid,
    costUsd: hasCost ? usage.costUsd : null,
    automaticCostUsd: hasCost ? usage.automaticCostUsd : null,
    tokens: usage.tokens,
    settings: context.overrides,
    rowCount: context.rows,
    lastReplySeq,
  }
}
