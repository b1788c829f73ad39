import type { MessageKind } from '../../detect/transcript-row.js'
import type { SessionContext, Turn } from './context.js'
import { type Draft, scaled } from './draft.js'
import { clearItem, clearSetback, surface } from './inbox.js'
import { DROPPED_SIGNAL_MS, ENGINE_START_MS, MINUTE_MS, OPEN_TOOL_STALL_MS, SHORTEST_STALL_MS } from './limits.js'
import { inWords } from './wait.js'

function hasOpenTool({ openTools }: Draft): boolean {
  return openTools.some((tool) => !tool.aside)
}

/** What must happen before the open turn can read a message, if it cannot at its next step. */
export function readsOnlyAfter({ openTools, capabilities }: SessionContext): string | undefined {
  const tool = openTools.find(({ aside }) => !aside)
  if (!capabilities.inputDuringTurn) return 'its turn ends'
  return tool && `${tool.name} (${tool.summary}) returns`
}

function stallWindowMs(session: Draft): number {
  const windowMs = hasOpenTool(session) ? OPEN_TOOL_STALL_MS : session.settings.waitingPeriodMinutes * MINUTE_MS
  // A real engine answers no faster under a high `timeScale`.
  return Math.max(SHORTEST_STALL_MS, scaled(session, windowMs))
}

/** Gives the open turn a fresh window of silence, which also takes a stall back. */
export function restartStall(session: Draft): void {
  const { turn, now } = session
  if (!turn) return
  const windowMs = Math.max(stallWindowMs(session), session.is('engineStarting') ? ENGINE_START_MS : 0)
  // A turn that is being cancelled ends before it can stall.
  turn.stallAt = Math.max(now + windowMs, (turn.cancelAt ?? 0) + 1)
  turn.droppedAt = turn.said?.final && !hasOpenTool(session) ? now + DROPPED_SIGNAL_MS : null
  if (session.item?.detail === 'stalled') clearItem(session)
}

export function allowForStart({ turn, now }: Draft): void {
  if (turn) turn.stallAt = Math.max(turn.stallAt, now + ENGINE_START_MS)
}

/** What was known of the work is out of date once the agent goes on with it. */
function forgetSuccess(session: Draft): void {
  const { task } = session
  session.finishedAt = null
  if (!task) return
  task.startedAt ??= session.now
  task.verdict = null
  if (task.check?.last?.passed) task.check.last = null
}

export function openTurn(session: Draft, openedBy: MessageKind | 'engine'): Turn {
  const turn: Turn = {
    number: (session.turns += 1),
    openedBy,
    byUser: openedBy === 'user',
    opener: null,
    stallAt: session.now,
    said: null,
    droppedAt: null,
    cancelAt: null,
    wakeAt: null,
    interruptedHold: session.hold,
    released: false,
  }
  session.turn = turn
  session.late = null
  if (openedBy !== 'probe') forgetSuccess(session)
  if (openedBy !== 'probe' && openedBy !== 'card_request') session.jobEndedAt = null
  // An event takes nothing out of the inbox. What the agent makes of it does.
  if (openedBy === 'event') session.inboxCheckInAt = null
  else clearSetback(session)
  restartStall(session)
  return turn
}

/** The engine is at work with no turn open: it woke itself, or it is late with a probe that Bide gave up on. */
export function openEngineTurn(session: Draft, { fresh }: { fresh: boolean }): void {
  openTurn(session, !fresh && session.late?.probe ? 'probe' : 'engine')
  if (session.capabilities.wakesItself) for (const job of session.endedJobs) job.told = true
}

export function closeTurn(session: Draft): Turn | null {
  const { turn } = session
  if (session.item?.detail === 'stalled') clearItem(session)
  session.turn = null
  if (turn && session.task?.worktree) session.out.effects.push({ type: 'task.measure' })
  for (const tool of session.openTools) tool.aside = true
  return turn
}

export function raiseStall(session: Draft): void {
  const silentMs = session.hold?.windowMs ?? stallWindowMs(session)
  const tool = session.openTools.find(({ aside }) => !aside)
  const during = tool ? ` while ${tool.name} (${tool.summary}) ran` : ''
  const text = `The turn has been silent for ${inWords(session, silentMs)}${during}. Bide has stopped nothing.`
  surface(session, { reason: 'wait_timeout', detail: 'stalled', text, rule: 'stalled-turn', summary: text })
}

/** Time that the machine slept is not the agent's silence. */
export function discountSleep({ turn, wait, task }: Draft, ms: number): void {
  if (task?.run) task.run.dueAt += ms
  if (turn) turn.stallAt += ms
  if (turn?.droppedAt) turn.droppedAt += ms
  if (turn?.cancelAt) turn.cancelAt += ms
  if (wait) wait.idleSince += ms
}
