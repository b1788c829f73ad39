import type { Asked } from '../detect/allow-rule.js'
import type { RequestKind } from '../detect/transcript-row.js'

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

export interface Question {
  /** The key of this question's answer. */
  id: string
  text: string
  choices: { label: string; description?: string }[]
  multiple?: boolean
  /** It is a field of a form, which takes only this. A `choice` is a choice's label or description. */
  expects?: 'text' | 'choice' | 'number' | 'integer'
  optional?: boolean
}

/** Something that blocks a turn until a person answers. */
export interface Request {
  /** Unique within the session, also across the engine's processes. */
  id: string
  kind: RequestKind
  /** What a person must read to answer: the command, the question or the plan. An edit ends in its whole unified diff. */
  text: string
  tool?: string
  /** The engine's full input, handed back with the answer. */
  input?: Json
  questions?: Question[]
  /** Why the engine wants a person to judge this permission. No policy or rule may allow it. `text` says it too. */
  warning?: string
  /** What a rule can match. Leave it out if the permission grants anything more, and then no rule answers it. */
  asksFor?: Asked
}

export interface Answer {
  allowed: boolean
  /** The answer to a question, or the reason for a denial. */
  text?: string
  /** Answers by `Question.id`. Every question that is not optional has one when a question is answered. */
  answers?: Record<string, string>
}

/** A picture that goes with a message. The file stays until its session is deleted. */
export interface Picture {
  path: string
  /** Such as `image/png`. */
  mediaType: string
}

export interface Failure {
  /** `connection` is retried, `rate_limit` is waited out, and the others surface at once. */
  kind: 'connection' | 'rate_limit' | 'auth' | 'missing' | 'other'
  /** The cause and the cure, in one sentence for the user. */
  message: string
  /** When a rate limit resets, in ms since the epoch. */
  resetAt?: number
}

export interface JobStart {
  id: string
  description: string
  /** `command`, `agent`, `monitor`, `goal`, or the engine's own word. */
  kind: string
  command?: string
  toolCallId?: string
  /** A dev server or watcher, which is no reason to hold. Left out, it is judged from `command`. */
  service?: boolean
  /** Found in the process table, so it can outlive the engine. */
  found?: boolean
}

/** What an engine can do by itself. Bide makes up the rest. */
export interface EngineCapabilities {
  /** It reads a message at the next step of a turn, without cancelling the turn. */
  inputDuringTurn: boolean
  /** It starts a turn when a background job ends. */
  wakesItself: boolean
  /** It reports its jobs. Otherwise Bide looks for them in the process table. */
  jobEvents: boolean
  /** A new process can go on with the conversation. Otherwise it is never parked. */
  resume: boolean
  /** It reports a cost in dollars, so that the spend cap can apply. */
  cost: boolean
  /** The text of a denial reaches the agent. Otherwise Bide sends it as a message. */
  denialText: boolean
  /** A message may have pictures. Otherwise Bide refuses them. */
  images?: boolean
  /** A message that it was given and has not read can be taken back, through `EngineProcess.withdraw`. */
  takeBack?: boolean
  /** It reports the text of every shell command, so a process that fits none is the engine's own. */
  namesCommands?: boolean
  /** The longest that one call of Bide's tools may block. Left out, there is no limit. */
  maxToolCallMs?: number
}

/** The one small set of events that every engine's protocol becomes. */
export type EngineEvent =
  /** The process exists. Report this, with a checkpoint, before its first input. */
  | { type: 'process.started'; pid: number }
  /** The handshake is done, or the conversation's id is now known. `capabilities` corrects the declared ones. */
  | { type: 'ready'; conversationId?: string; capabilities?: Partial<EngineCapabilities> }
  /** The process ended, and not through `close()`. Without a `failure` it counts as a lost connection. */
  | { type: 'process.exited'; message: string; failure?: Failure }
  /** A turn began. Needed when the engine starts one by itself, and harmless otherwise. */
  | { type: 'turn.started' }
  /** The agent has read this message. Until then it stays in the mailbox, and is sent again if the engine dies. */
  | { type: 'message.read'; id: string }
  /** The agent will never read this message, since it was taken back. */
  | { type: 'message.withdrawn'; id: string }
  /** A person typed in the engine's own terminal. */
  | { type: 'user.typed'; text: string }
  /** One whole message of the agent, not a chunk. `final` says that the engine marked it as the turn's last. */
  | { type: 'text'; text: string; final?: boolean; subAgent?: boolean }
  /** The last `text` was a whole reply, and yet the turn goes on, as after a hook. It is judged with the turn's last. */
  | { type: 'reply.ended' }
  /** Any other output of the agent or its sub-agents. One for each batch is enough. */
  | { type: 'activity' }
  /** A tool call opened, or more is known about an open one. `command` is the shell text as typed. */
  | { type: 'tool.started'; id: string; name: string; summary: string; command?: string; subAgent?: boolean }
  /** `diff` is what it wrote, as a unified diff. */
  | { type: 'tool.ended'; id: string; failed?: boolean; output?: string; diff?: string }
  /** A background job began, or more is known about a live one. */
  | { type: 'job.started'; job: JobStart }
  /** `how` finishes the sentence "The job …", as in "exited with code 1". */
  | { type: 'job.ended'; id: string; how: string }
  /** The agent set its engine's own wake-up, in ms since the epoch, or (null) cancelled it. */
  | { type: 'wake.scheduled'; at: number | null }
  | { type: 'request.opened'; request: Request }
  /** The engine no longer waits for this answer. */
  | { type: 'request.closed'; id: string }
  /** What was spent since the last such event. */
  | { type: 'usage'; costUsd?: number; tokens?: number }
  /** `text` is the turn's last message; left out, it is the turn's last `text` event. */
  | { type: 'turn.ended'; text?: string; interrupted?: boolean }
  /** The turn, or the connection between turns, failed. It takes the place of `turn.ended`. */
  | { type: 'failed'; failure: Failure }
  /** Something that the user should know, such as what an untrusted folder lacks. `card` also raises a card. */
  | { type: 'notice'; text: string; card?: boolean }
  | { type: 'unknown'; raw: string }
