import type { Settings } from '../../actors/contract/settings.js'
import type { Notification } from '../../machines/session/parts.js'

export interface Desktop {
  /** Resolves with a function that takes the notification down again. It rejects if nothing was shown. */
  show(notification: Notification): Promise<() => void>
}

export type Attempt = { sent: true } | { sent: false; why: string; retry: boolean }

/** Each remote notifier, by the setting that turns it on. */
export const REMOTES = ['notifyUrl', 'notifyCommand'] as const
export type Remote = (typeof REMOTES)[number]

/** The ways to the user. */
export interface Channels {
  /** Null when this machine has none. */
  desktop: Desktop | null
  ringBell(): void
  /** One attempt, which ends in bounded time and never rejects. `target` is the value of the remote's setting. */
  remotes: Record<Remote, (notification: Notification, target: string, settings: Settings) => Promise<Attempt>>
  /** Waits for `work`, but for no more than a few real seconds. */
  linger(work: Promise<unknown>): Promise<void>
  /** Gives up all that is in flight, at once. */
  close(): void
}
