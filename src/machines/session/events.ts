import type { AllowRule } from '../../detect/allow-rule.js'
import type { Reply } from '../../detect/read-reply.js'
import type { RequestKind } from '../../detect/transcript-row.js'
import type { TurnKind, TurnReading } from '../../detect/turn-reading.js'
import type { Answer, EngineCapabilities, EngineEvent, Failure, Picture } from '../engine-event.js'
import type { EndedTurn, Probe, Identity } from './context.js'
import type { Card, DeadlineKind, Hold, Origin, Permissions, Schedule, WaitCondition, Watch } from './model.js'
import type { TaskEvent } from './task-model.js'

type UserEvent =
  | { type: 'user.send'; id: string; text: string; origin: Origin; permissions?: Permissions; images?: Picture[] }
  | { type: 'user.unsend'; id?: string }
  /** `made` is the rule that the user makes with this answer. */
  | { type: 'user.answer'; origin?: Origin; requestId?: string; answer: Answer; made?: AllowRule }
  | { type: 'user.keepWaiting' }
  | { type: 'user.checkIn' }
  | { type: 'user.dismiss' }
  | { type: 'user.dismissCard'; id: string }
  | { type: 'user.snooze'; until: number | null }
  | { type: 'user.interrupt' }
  | { type: 'user.abort' }
  /** `suspended` ends the processes like Stop, but leaves the inbox as it is. */
  | { type: 'user.stop'; to: 'stopped' | 'archived' | 'suspended' }
  | { type: 'user.schedule'; schedule: Omit<Schedule, 'nextAt'> | null }
  | ({ type: 'user.configure' } & Partial<Omit<Identity, 'id'> & { model: string }>)
  | { type: 'user.handoff'; engine: string; capabilities: EngineCapabilities; digest: string }
  | { type: 'user.watch'; watch: Omit<Watch, 'startedAt'> }
  | { type: 'user.unwatch' }
  | { type: 'user.takeover' }
  | { type: 'user.handBack' }

/** From the agent's own tools and from other sessions. */
type ToolEvent =
  /** `release` from its lead lets a crew member go. */
  | { type: 'agent.message'; id: string; text: string; senderId: string; sender: string; release?: boolean }
  /** `durationMs` is as the agent asked; the session applies `timeScale`. The result appears in `waitResult`. */
  | { type: 'wait.called'; callId: string; reason: string; durationMs: number; until: WaitCondition | null }
  /** `saw` is what the watch of its condition found, or why that cannot work. */
  | { type: 'wait.met'; callId: string; saw?: string }
  | { type: 'wait.seen'; callId: string; saw: string }
  | { type: 'wait.failed'; callId: string; saw: string }
  /** The engine gave the call up. */
  | { type: 'wait.cancelled'; callId: string }
  | { type: 'countdown.cancelled'; callId: string }
  /** Raises a permission request, whose answer appears in `countdownAnswer`. */
  | { type: 'countdown.called'; callId: string; reason: string; delayMs: number; command: string }
  | { type: 'countdown.ran'; callId: string; result: string }

/** From the supervisor itself. */
type SystemEvent =
  | { type: 'card.raised'; card: Omit<Card, 'key' | 'raisedAt'> }
  | { type: 'event.arrived'; id: string; name: string | null; text: string }
  | { type: 'watch.seen'; id: string; saw: string }
  | { type: 'watch.ended'; id: string; met: boolean; saw: string }
  | { type: 'card.cleared'; id: string }
  /** Tells the agent something: in mid-turn if `now` and the engine can, else in a turn of its own. */
  | { type: 'agent.tell'; id: string; text: string; when: 'now' | 'turnEnd' }
  | { type: 'report.bounced'; id: string; text: string; replySeq: number | null }
  /** The session runs in the user's own terminal. It comes first, and once. */
  | { type: 'terminal.attached' }
  | { type: 'processes.ended' }
  | { type: 'machine.slept'; ms: number }
  | { type: 'session.broke'; message: string }
  /** `missed` says that the deadline passed while no supervisor ran. */
  | { [Kind in DeadlineKind]: { type: `due.${Kind}`; missed?: boolean } }[DeadlineKind]

/** What the supervisor finds out about a turn's end before the chart decides it. */
export interface TurnEndAdvice {
  /** The prompt with which the host's gate advances this report. */
  gatePrompt?: string
  /** Why the host's gate gave no answer. */
  gateFailure?: string
  /** The second opinion's reading of the reply. */
  opinion?: TurnKind
  /** This session's place among those that share a rate limit's reset. */
  resetSlot?: number
  /** The engines that could go on in its place. */
  otherEngines?: string[]
}

/** The key of the item that the user had in view. */
type Seen = { seen?: string }

export type SessionEvent = (EngineEvent | (UserEvent & Seen) | ToolEvent | TaskEvent | SystemEvent) & {
  advice?: TurnEndAdvice
  /** The user's rule that allows the request which this event opens or answers. */
  rule?: AllowRule
}

export type Sent<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>

/** A reply as it was judged. */
export interface Judged {
  ended: EndedTurn
  reply: Reply
  reading: TurnReading
}

/** What a turn's end leads to, as the event that leaves the `deciding` state. */
export type Verdict = { rule: string; judged?: Judged } & (
  | { type: `verdict.${'deliver' | 'retry' | 'stay' | 'rest' | 'question' | 'standing'}` }
  | { type: `verdict.${'archive' | 'finish' | 'report' | 'overspent'}` }
  | { type: 'verdict.probe' | 'verdict.askCard'; probe: Probe }
  | { type: 'verdict.check'; verdict: Verdict }
  | { type: 'verdict.sendBack' | 'verdict.checkFailed' }
  | { type: 'verdict.gate'; prompt: string }
  | { type: 'verdict.update'; line: string }
  | { type: 'verdict.hold'; hold: Hold }
  | { type: 'verdict.error'; failure: Failure }
)

/** What one region of the chart tells the others, within a step. */
export type InnerEvent =
  | Verdict
  | { type: 'activity' | 'work.done' | 'turn.unblocked' }
  | { type: 'engine.needed' | 'engine.gone' | 'login.failed' }
  | { type: 'request.raised'; kind: RequestKind }
  | { type: 'requests.cleared' | 'item.raised' | 'countdown.allowed' | 'countdown.refused' }
  | { type: 'wait.began' | 'wait.over' | 'consent.given' | 'consent.withdrawn' }
  | { type: 'consent.refused'; saw: string }
  | { type: 'nudge.sent' | 'wait.handedBack' | 'wake.delivered' | 'limit.reached' }

/** What the hold and the probe tell their session. */
type ChildEvent = { type: 'probe.ask' } | { type: 'xstate.done.actor.hold'; output: Hold }

export type ChartEvent = SessionEvent | InnerEvent | ChildEvent
