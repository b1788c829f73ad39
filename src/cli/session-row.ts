import type { HoldKind, InboxReason, SessionView, Status } from '../actors/contract/views.js'

/** A row of `bide ls --json`, and what an action prints. Scripts rely on these names. */
export interface SessionRow {
  id: string
  name: string
  engine: string
  cwd: string
  status: Status
  inbox: InboxReason | null
  detail: string | null
  hold: HoldKind | null
  dueAt: string | null
  cards: string[]
  enginePid: number | null
  /** Only in a fleet. */
  host?: string
}

export function sessionRow(session: SessionView): SessionRow {
  const { id, name, engine, cwd, status, inbox, hold, enginePid, host } = session
  const cards: string[] = session.cards.map(({ kind }) => kind)
  if (session.waitCall) cards.push('wait')
  if (session.countdown?.phase === 'counting') cards.push('countdown')
  return {
    id,
    name,
    engine,
    cwd,
    status,
    inbox: inbox?.reason ?? null,
    detail: inbox?.detail ?? null,
    hold: hold?.kind ?? null,
    dueAt: hold ? new Date(hold.dueAt).toISOString() : null,
    cards: cards.sort(),
    enginePid,
    host,
  }
}
