import type { AnyTransitionDefinition, EventObject, StateValue } from 'xstate'
import { cutEnd, cutStart } from '../../detect/cut-text.js'
import { sessionMachine } from '../../machines/session.js'
import type { SessionSettings } from '../../machines/session/context.js'
import { DEADLINES, deadlinesOf } from '../../machines/session/deadlines.js'
import { currentItem } from '../../machines/session/inbox.js'
import { MAX_ITEM_CHARS } from '../../machines/session/limits.js'
import { isWritten, mayWithdraw } from '../../machines/session/mailbox.js'
import { nudgesOf, type Session, sessionOf, shownState, type StoredSession } from '../../machines/session/modes.js'
import { refusals } from '../../machines/session/setup.js'
import { offersOf } from '../contract/choices.js'
import type { TaskView } from '../contract/task-views.js'
import type { Choice, Countdown, Deadline, SessionView } from '../contract/views.js'
import { askerOf } from './planned-session.js'

const MAILBOX_PREVIEW_CHARS = 2000

/** The transitions that the chart would take on an event at a given time. It runs no action. */
type Ask = (event: EventObject, now: number) => AnyTransitionDefinition[]

function askOf({ value, context }: StoredSession, settings: SessionSettings): Ask {
  const scope = Object.assign({ ...context }, { now: 0, settings })
  const ask = askerOf(value as StateValue, scope)
  return (event, now) => {
    scope.now = now
    return ask(event)
  }
}

function choicesOf(view: Parameters<typeof offersOf>[0], ask: Ask, otherEngines: string[] | undefined): Choice[] {
  const wouldTake = (event: EventObject): boolean => {
    const taken = ask(event, view.updatedAt)
    return taken.length > 0 && !taken.some(({ actions }) => actions.some((name) => String(name) in refusals))
  }
  return offersOf(view, otherEngines).flatMap(({ event, ...choice }) => (!event || wouldTake(event) ? choice : []))
}

function whatHappens({ kind, dueAt }: Deadline, session: Session, ask: Ask): string {
  if (kind === 'probe' && session.is('pausing')) return 'Bide asks the agent whether it is waiting'
  const ended = { type: 'xstate.done.actor.hold', output: session.hold }
  const taken = kind === 'hold' ? ask(ended, dueAt) : []
  return taken.find(({ description }) => description)?.description ?? DEADLINES[kind].text
}

function phaseOf(session: Session): Countdown['phase'] {
  return (['asking', 'approved', 'counting'] as const).find((phase) => session.is(phase)) ?? 'running'
}

function taskOf(session: Session): TaskView | null {
  if (!session.task) return null
  const { after, obstacles, startedAt, check, worktree } = session.task
  const phase = (['merging', 'merged', 'discarded'] as const).find((mode) => session.is(mode)) ?? 'unmerged'
  return { after, obstacles, startedAt, check, worktree: worktree && { ...worktree, phase } }
}

/** `settings` are the supervisor's, and the session's own are laid on top. */
export function viewOf(snapshot: StoredSession, settings: SessionSettings): SessionView {
  const session = sessionOf(snapshot)
  const { id, name, engine, cwd, createdAt, updatedAt, cards, jobs, countdown, schedule, enginePid, usage } = session
  const { reportsTo, permissions, capabilities, decision, lastReplySeq, wait, waitCall, overrides } = session
  const { mode, state, status } = shownState(session)
  const ask = askOf(snapshot, Object.keys(overrides).length > 0 ? { ...settings, ...overrides } : settings)
  const whole = currentItem(session)
  const item = whole && { ...whole, text: cutStart(whole.text, MAX_ITEM_CHARS) }
  const hasCost = capabilities.cost || usage.costUsd > 0
  const view: Omit<SessionView, 'choices'> = {
    id,
    name,
    engine,
    cwd,
    createdAt,
    updatedAt,
    status,
    state,
    description: sessionMachine.getStateNodeById(mode).description ?? '',
    inbox: item?.snoozedUntil === null ? item : null,
    snoozed: item?.snoozedUntil ? item : null,
    snoozedUntil: item?.snoozedUntil ?? null,
    requests: session.requests.map(({ key, raisedAt, snoozedUntil, countdown: _, watch, ...request }) => request),
    cards,
    hold: session.is('requestOpen') ? null : session.hold,
    nudge: (['first', 'second', 'third'] as const).findIndex((nth) => session.is(nth)) + 1 || null,
    waiting: wait && {
      since: wait.startedAt,
      ...(wait.renewedAt !== undefined && { renewedAt: wait.renewedAt }),
      on: wait.on,
      nudges: nudgesOf(session),
      inboxCheckIns: wait.inboxCheckIns,
    },
    decision,
    next: deadlinesOf(session).map((deadline) => ({ ...deadline, text: whatHappens(deadline, session, ask) })),
    mailbox: session.mailbox.filter(isWritten).map((letter) => {
      const { id, from, text, state, sentAt, sender } = letter
      return {
        id,
        from,
        text: cutEnd(text, MAILBOX_PREVIEW_CHARS),
        state,
        sentAt,
        ...(sender && { sender }),
        ...(mayWithdraw(session, letter) && { mayTakeBack: true }),
      }
    }),
    jobs,
    waitCall: waitCall && {
      callId: waitCall.callId,
      reason: waitCall.reason,
      startedAt: waitCall.startedAt,
      dueAt: waitCall.dueAt,
      until: waitCall.until,
    },
    ...(session.watches.length > 0 && { watches: session.watches }),
    countdown: countdown && { ...countdown, phase: phaseOf(session) },
    schedule,
    reportsTo,
    permissions,
    origin: session.origin,
    control: session.is('supervised') ? 'bide' : session.is('attached') ? 'attached' : 'takeover',
    capabilities,
    enginePid,
    costUsd: hasCost ? usage.costUsd : null,
    automaticCostUsd: hasCost ? usage.automaticCostUsd : null,
    tokens: usage.tokens,
    settings: overrides,
    rowCount: session.rows,
    task: taskOf(session),
    finishedAt: session.finishedAt,
    spared: session.spared,
    lastReplySeq,
  }
  return Object.assign(view, { choices: choicesOf(view, ask, session.otherEngines) })
}
