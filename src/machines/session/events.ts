import type { TurnKind } from '../../detect/turn-reading.js'
import type { Answer, EngineEvent, Json } from '../engine-event.js'
import type { Card, DeadlineKind, Origin, Permissions, Schedule, WaitCondition } from './parts.js'

type UserEvent =
  | { type: 'user.send'; id: string; text: string; origin: Origin; permissions?: Permissions }
  | { type: 'user.unsend'; id?: string }
  | { type: 'user.answer'; requestId?: string; answer: Answer }
  | { type: 'user.keepWaiting' }
  | { type: 'user.checkIn' }
  | { type: 'user.dismiss' }
  | { type: 'user.dismissCard'; id: string }
  | { type: 'user.snooze'; until: number }
  | { type: 'user.interrupt' }
  | { type: 'user.abort' }
  /** `suspended` ends the processes like Stop, but leaves the inbox as it is. */
  | { type: 'user.stop'; to: 'stopped' | 'archived' | 'suspended' }
  | { type: 'user.schedule'; schedule: Omit<Schedule, 'nextAt'> | null }
  | { type: 'user.configure'; overrides?: Record<string, Json>; reportsTo?: string | null }
  | { type: 'user.takeover' }
  | { type: 'user.handBack' }

/** From the agent's own tools and from other sessions. */
type ToolEvent =
  /** `release` from its lead lets a crew member go. */
  | { type: 'agent.message'; id: string; text: string; senderId: string; sender: string; release?: boolean }
  /** `durationMs` is as the agent asked; the session applies `timeScale`. The result appears in `waitResult`. */
  | { type: 'wait.called'; callId: string; reason: string; durationMs: number; until: WaitCondition | null }
  | { type: 'wait.met'; callId: string }
  /** The engine gave the call up. */
  | { type: 'wait.cancelled'; callId: string }
  | { type: 'countdown.cancelled'; callId: string }
  /** Raises a permission request, whose answer appears in `countdownAnswer`. */
  | { type: 'countdown.called'; callId: string; reason: string; delayMs: number; command: string }
  | { type: 'countdown.ran'; callId: string; result: string }

/** From the supervisor itself. */
type SystemEvent =
  | { type: 'card.raised'; card: Omit<Card, 'raisedAt'> }
  | { type: 'card.cleared'; id: string }
  /** Tells the agent something: in mid-turn if `now` and the engine can, else in a turn of its own. */
  | { type: 'agent.tell'; id: string; text: string; when: 'now' | 'turnEnd' }
  | { type: 'report.bounced'; id: string; text: string; replySeq: number | null }
  | { type: 'processes.ended' }
  | { type: 'machine.slept'; ms: number }
  | { type: 'session.broke'; message: string }
  /** `missed` says that the deadline passed while no supervisor ran. */
  | { [Kind in DeadlineKind]: { type: `due.${Kind}`; missed?: boolean } }[DeadlineKind]

/** What the supervisor finds out about a turn's end before the chart decides it. */
export interface TurnEndAdvice {
  /** The prompt with which the host's gate advances this report. */
  gatePrompt?: string
  /** The second opinion's reading of the reply. */
  opinion?: TurnKind
  /** This session's place among those that share a rate limit's reset. */
  resetSlot?: number
}

export type SessionEvent = (EngineEvent | UserEvent | ToolEvent | SystemEvent) & { advice?: TurnEndAdvice }

export type Sent<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>
