import type { SessionView } from './views.js'

/** A transition that leaves an active state, named as in a `Step`. */
export interface WayOut {
  source: string
  event: string
  index: number
  /** Whether its event would take it now. Null if that depends on what the event brings. */
  open: boolean | null
  /** Why not: its guard fails, another transition comes first, its deadline is not set, or the event would be refused. */
  shut?: 'guard' | 'outranked' | 'unarmed' | 'refused'
  /** When its event comes by itself. */
  dueAt?: number
}

/** Why an actor is where it is, what happens next, and how it can leave. */
export interface Explanation {
  /** The last decision of its session, if it is or belongs to one. */
  decision: SessionView['decision']
  /** Soonest first. */
  next: { dueAt: number; text: string }[]
  waysOut: WayOut[]
}
