import type { Settings } from '../../actors/contract/settings.js'
import type { Row, SessionView, Step } from '../../actors/contract/views.js'

export interface BrokenPromise {
  promise: 'P1' | 'P2' | 'P3' | 'P4' | 'P5' | 'P6' | 'P7' | 'P9'
  sessionId: string
  /** What was seen, in one sentence. */
  text: string
}

/**
 * One commit of a session, as any client sees it. It can hold several events, whose order among the rows is unknown,
 * so a rule gives it the benefit of the doubt.
 */
export interface Commit {
  before: SessionView
  after: SessionView
  rows: Row[]
  events: Step['event'][]
  settings: Settings
}

/** The checker's own count of a wait, which never relies on the counts that the session shows. */
export interface WaitTally {
  probes: number
  nudges: number
  inboxCheckIns: number
  handedBack: boolean
  limitAt: number | null
}

/** What the checker keeps of a session from one commit to the next. */
export interface Memory {
  view: SessionView
  rows: Map<number, Row>
  /** The `seq` of each message's row, by the message's id. */
  messages: Map<string, number>
  owesQuestion: boolean
  /** Bide has put a hidden question since the user last wrote. */
  askedInSecret: boolean
  /** What has become of the last scheduled wake. */
  wake: 'due' | 'read' | 'none'
  wait: WaitTally
  /** How often a check has sent the work back since the user wrote. */
  sentBack: number
}

/** Yields a sentence for each breach of one promise. */
export type Rule = (commit: Commit, memory: Memory) => Iterable<string>

export function freshTally(): WaitTally {
  return { probes: 0, nudges: 0, inboxCheckIns: 0, handedBack: false, limitAt: null }
}

/** The memory of a session that is seen for the first time. */
export function remember(view: SessionView): Memory {
  return {
    view,
    rows: new Map(),
    messages: new Map(),
    owesQuestion: view.requests.length === 0 && showsQuestion(view),
    askedInSecret: view.rowCount > 0,
    wake: view.schedule ? 'due' : 'none',
    wait: freshTally(),
    sentBack: 0,
  }
}

export function showsQuestion({ inbox }: SessionView): boolean {
  return inbox?.reason === 'question' || inbox?.reason === 'permission'
}

export function saw({ events }: Commit, ...types: string[]): boolean {
  return events.some(({ type }) => types.includes(type))
}

export function dueAtOf({ next }: SessionView, kind: string): number | undefined {
  return next.find((deadline) => deadline.kind === kind)?.dueAt
}
