import type { Reply } from '../../detect/read-reply.js'
import type { Decision, Row } from '../../detect/transcript-row.js'
import type { TurnReading } from '../../detect/turn-reading.js'
import type { Answer, Failure, Request } from '../engine-event.js'
import type { EndedTurn, SessionContext, SessionSettings } from './context.js'
import type { Hold, Notification } from './parts.js'

export type EngineEffect =
  | { type: 'engine.start' }
  | { type: 'engine.send'; id: string; text: string; attempt: number }
  | { type: 'engine.answer'; request: Request; answer: Answer }
  | { type: 'engine.interrupt' }
  | { type: 'engine.close' }
  | { type: 'engine.stop' }

/** What is done after the commit, from the outbox. */
export type Effect =
  | EngineEffect
  | { type: 'notify'; notification: Notification }
  | { type: 'report'; id: string; to: string; text: string; replySeq: number | null }
  | { type: 'countdown.run'; callId: string; command: string }

/** What one step adds to its commit. */
export interface Output {
  rows: Row[]
  effects: Effect[]
  audit: (Decision & { replyStart: string })[]
  /** Set when the event was refused. Then nothing of the step is committed. */
  refusal: { code: 'refused' | 'unsupported' | 'limit_reached' | 'not_found'; message: string } | null
}

/** A reply as it was judged. */
export interface Judged {
  ended: EndedTurn
  reply: Reply
  reading: TurnReading
}

/** What the `deciding` state acts on. */
export type Verdict = { rule: string; judged?: Judged } & (
  | { outcome: 'deliver' | 'retry' | 'stay' | 'rest' | 'question' | 'standing' }
  | { outcome: 'askCard' | 'probe' | 'archive' | 'finish' }
  | { outcome: 'gate'; prompt: string }
  | { outcome: 'update'; line: string }
  | { outcome: 'hold'; hold: Hold }
  | { outcome: 'error'; failure: Failure }
)

/** What the chart knows for the length of one step. None of it is stored. */
export interface StepScope {
  now: number
  settings: SessionSettings
  out: Output
  verdict: Verdict | null
  /** The agent was active in this step, and the hold or probe has not heard of it yet. */
  stirred: boolean
}

export type Session = SessionContext & StepScope

/** A window of Bide's own, in real time. */
export function scaled({ settings }: Pick<Session, 'settings'>, ms: number): number {
  return Math.round(ms / settings.timeScale)
}

/** An id that this session has not used before. */
export function nextId(session: Session): string {
  session.serial += 1
  return `${session.id}-${session.serial}`
}

export function refuse(
  session: Session,
  message: string,
  code: NonNullable<Output['refusal']>['code'] = 'refused',
): void {
  session.out.refusal = { code, message }
}
