import type { SessionView } from '../../actors/contract/views.js'
import { formatDuration } from './format-duration.js'
import { formatTime } from './format-time.js'
import { oneLine } from './one-line.js'
import type { Colour, Paint } from './paint.js'

const ITEM_COLOURS = {
  question: 'yellow',
  permission: 'yellow',
  wait_timeout: 'yellow',
  finished: 'green',
  error: 'red',
} as const

/** The status, with the reason of the inbox item or the kind of the hold: "surfaced: question". */
export function statusLabel({ status, inbox, hold, nudge }: SessionView, paint: Paint): string {
  const reason = inbox?.detail === 'plan' ? 'plan' : inbox?.reason
  const state = hold?.kind ?? (nudge ? `${nudge} of 3` : undefined)
  // An item stays through turns that the user did not start, and is then not what the status is about.
  const item = reason && status !== 'surfaced' ? `${reason} in the inbox` : reason
  const detail = status === 'surfaced' ? item : [state, item].filter(Boolean).join(', ')
  const isIdle = status === 'resting' || status === 'stopped' || status === 'archived'
  const colour: Colour = inbox ? ITEM_COLOURS[inbox.reason] : isIdle ? 'dim' : status === 'running' ? 'cyan' : 'blue'
  return paint(colour, detail ? `${status}: ${detail}` : status)
}

/** What the session wants or waits on, in one line. Empty if there is nothing to say. */
export function describeSession(session: SessionView, maxChars = 200, now = Date.now()): string {
  const { inbox, hold, waitCall, countdown, snoozedUntil, cards, schedule, control } = session
  const left = (dueAt: number): string => `${formatDuration(dueAt - now)} left`
  const text =
    inbox?.text ??
    (session.next.some(({ kind }) => kind === 'cancel') ? 'its turn is being cancelled' : undefined) ??
    (countdown?.dueAt ? `${left(countdown.dueAt)}, then runs ${countdown.command}` : undefined) ??
    (waitCall ? `${left(waitCall.dueAt)}: ${waitCall.reason}` : undefined) ??
    (hold ? `${left(hold.dueAt)}: ${hold.on}` : undefined) ??
    (snoozedUntil ? `snoozed until ${formatTime(snoozedUntil, now)}` : undefined) ??
    (session.state === 'queued' ? `queued until a host has room: ${session.mailbox[0]?.text ?? ''}` : undefined) ??
    (control === 'takeover' ? "in the engine's own terminal" : undefined) ??
    cards.at(-1)?.text ??
    (schedule && session.status === 'resting' ? `wakes at ${formatTime(schedule.nextAt, now)}` : '')
  return oneLine(text, maxChars)
}
