import type { MessageKind } from '../../detect/transcript-row.js'
import type { Turn } from './context.js'
import { clearItem, clearSetback, surface } from './inbox.js'
import { DROPPED_SIGNAL_MS, ENGINE_START_MS, MINUTE_MS, OPEN_TOOL_STALL_MS, SHORTEST_STALL_MS } from './limits.js'
import { scaled, type Session } from './session.js'
import { inWords } from './wait.js'

function hasOpenTool({ openTools }: Session): boolean {
  return openTools.some((tool) => !tool.aside)
}

function stallWindowMs(session: Session): number {
  const windowMs = hasOpenTool(session) ? OPEN_TOOL_STALL_MS : session.settings.waitingPeriodMinutes * MINUTE_MS
  // A real engine answers no faster under a high `timeScale`.
  return Math.max(SHORTEST_STALL_MS, scaled(session, windowMs))
}

/** Gives the open turn a fresh window of silence, which also takes a stall back. */
export function restartStall(session: Session): void {
  const { turn, now, process } = session
  if (!turn) return
  turn.stallAt = now + Math.max(stallWindowMs(session), process.state === 'starting' ? ENGINE_START_MS : 0)
  turn.droppedAt = turn.said?.final && !hasOpenTool(session) ? now + DROPPED_SIGNAL_MS : null
  session.hold = null
  if (session.item?.detail === 'stalled') clearItem(session)
}

export function noteActivity(session: Session): void {
  if (session.process.state === 'starting') session.process.state = 'ready'
  session.stirred = true
  session.parkAt = null
  restartStall(session)
}

export function openTurn(session: Session, openedBy: MessageKind | 'engine'): Turn {
  const turn: Turn = {
    number: (session.turns += 1),
    openedBy,
    byUser: openedBy === 'user',
    nudge: null,
    opener: null,
    stallAt: null,
    said: null,
    droppedAt: null,
    cancelAt: null,
    wakeAt: null,
    interruptedHold: session.hold,
    released: false,
  }
  session.turn = turn
  session.late = null
  if (openedBy !== 'probe' && openedBy !== 'card_request') {
    session.probe = null
    session.jobEndedAt = null
  }
  clearSetback(session)
  restartStall(session)
  return turn
}

/** The engine is at work with no turn open: it woke itself, or it is late with a probe that Bide gave up on. */
export function openEngineTurn(session: Session, { fresh }: { fresh: boolean }): void {
  openTurn(session, !fresh && session.late?.probe ? 'probe' : 'engine')
  session.probe = null
  if (session.capabilities.wakesItself) for (const job of session.endedJobs) job.told = true
}

export function closeTurn(session: Session): Turn | null {
  const { turn } = session
  if (session.item?.detail === 'stalled') clearItem(session)
  if (turn) session.hold = null
  session.turn = null
  for (const tool of session.openTools) tool.aside = true
  return turn
}

export function raiseStall(session: Session): void {
  if (session.turn) session.turn.stallAt = null
  const silentMs = session.hold?.windowMs ?? stallWindowMs(session)
  session.hold = null
  const tool = session.openTools.find(({ aside }) => !aside)
  const during = tool ? ` while ${tool.name} (${tool.summary}) ran` : ''
  const text = `The turn has been silent for ${inWords(session, silentMs)}${during}. Bide has stopped nothing.`
  surface(session, { reason: 'wait_timeout', detail: 'stalled', text, rule: 'stalled-turn', summary: text })
}

/** Time that the machine slept is not the agent's silence. */
export function discountSleep({ turn, probe, wait }: Session, ms: number): void {
  if (turn?.stallAt) turn.stallAt += ms
  if (turn?.droppedAt) turn.droppedAt += ms
  if (turn?.cancelAt) turn.cancelAt += ms
  if (probe?.sent) probe.dueAt += ms
  if (wait) wait.idleSince += ms
}
