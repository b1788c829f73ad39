import type { SessionView } from '../../actors/contract/views.js'

/** Where a session stands, in a list's words and in its order. JSON and the inspector keep the states' names. */
const STANDINGS = ['needs you', 'finished', 'waiting', 'working', 'snoozed', 'idle', 'stopped', 'archived'] as const

export type Standing = (typeof STANDINGS)[number]

export function standingOf(session: SessionView): Standing {
  const { status, inbox, cards, snoozedUntil, waitCall, countdown, schedule } = session
  const isNews = inbox?.reason === 'finished' || inbox?.detail === 'offer'
  if ((inbox && !isNews) || cards.some(({ change }) => change)) return 'needs you'
  if (status === 'stopped' || status === 'archived') return status
  if (waitCall || countdown?.phase === 'counting' || session.state === 'queued') return 'waiting'
  if (status === 'running' || status === 'checking') return 'working'
  if (status === 'surfaced') return snoozedUntil === null ? 'finished' : 'snoozed'
  return status === 'resting' && !schedule ? 'idle' : 'waiting'
}

/** What needs the user first, and within one standing the newest. */
export function byStanding(first: SessionView, second: SessionView): number {
  const rank = (session: SessionView): number => STANDINGS.indexOf(standingOf(session))
  return rank(first) - rank(second) || second.createdAt - first.createdAt
}
