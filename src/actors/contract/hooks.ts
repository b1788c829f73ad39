import type { TurnReading } from '../../detect/turn-reading.js'
import type { Notification } from '../../machines/session/parts.js'

export interface Notifier {
  /** Called after the commit that raised it. After a crash it may be called again with the same `id`. */
  notify(notification: Notification): void | Promise<void>
}

/** Returns the next prompt to advance a report, or nothing to let the ladder go on. It has 10 s; a throw is nothing. */
export type Gate = (report: { sessionId: string; text: string }) => string | undefined | Promise<string | undefined>

/** Says whether a reply is a wait. It has 10 s, after which `signal` aborts; on any failure the rules' verdict stands. */
export type SecondOpinion = (
  reply: { text: string; reading: TurnReading },
  signal: AbortSignal,
) => Promise<'waiting' | 'finished'>

/** Runs the command of a countdown, and resolves with its result in words. It never rejects. */
export type RunCommand = (run: { command: string; cwd: string; env: Record<string, string> }) => Promise<string>
