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

/** The sessions that have each of the filter's words, in a list's order. */
export function listed(sessions: Iterable<SessionView>, filter: string): SessionView[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean)
  const matches = (session: SessionView): boolean => {
    const { id, name, cwd, status, engine, host, task } = session
    const known = [name, cwd, standingOf(session), status, engine, host, id, task?.worktree?.branch].join(' ')
    return words.every((word) => known.toLowerCase().includes(word))
  }
  return [...sessions].filter(matches).sort(byStanding)
}
