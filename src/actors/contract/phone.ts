import type { Bide } from './api.js'
import type { Notification } from './views.js'

export { NOTHING_SEEN } from '../../machines/session/model.js'

/** A chat service through which the user is reached. It holds no secret. */
export interface ChannelView {
  service: string
  /** The host of its server. */
  server: string
  /** `unpaired` waits for its code, and `untested` for the button of its test message. */
  state: 'unpaired' | 'untested' | 'ready'
  /** The one user who is heard, on a service that has users. */
  user: string | null
  /** When the button of a test message last came back. */
  testedAt: number | null
  /** How many messages wait to go out. */
  queued: number
  /** What is wrong now, with its cure. */
  problem: string | null
}

/** A paired browser. */
export interface DeviceView {
  id: string
  name: string
  pairedAt: number
  /** When it last connected. */
  seenAt: number
}

/** Something from a channel or a device that was not done. */
export interface Refusal {
  /** When it last came. */
  at: number
  from: string
  why: string
  /** How many times in a row. */
  times: number
}

export interface PhoneView {
  away: boolean
  channels: ChannelView[]
  devices: DeviceView[]
  /** The latest ones, newest first. */
  refused: Refusal[]
}

/** What is left for the user to do on the phone. It holds a secret, and is given only once. */
export interface ChannelInvitation {
  steps: string[]
  /** To open on the phone. */
  link: string
  /** When its code lapses, if it has one. */
  expiresAt: number | null
}

/** The channels, as attention sees them. */
export interface Phone {
  /** Whether a channel can be sent to. */
  isSet(): boolean
  isAway(): boolean
  /** Resolves once it is queued on disk. A repeat is harmless. */
  add(notification: Notification): Promise<void>
  /** `delayed` gets a notification whose first attempt failed. It stays queued. */
  listen(listener: { left(): void; delayed(notification: Notification): void }): void
}

/** A client that signed in with a device's credential. */
export interface Guest {
  /** It refuses all that is outside a device's scope. */
  bide: Bide
  /** The device's own credential, if it has just traded a pairing code for it. */
  credential?: string
  revoked: AbortSignal
}

/** What clients meet of a supervisor that is there to stay. */
export interface Front {
  /** In a fleet it has every host's sessions. */
  bide: Bide
  /** Where the console is, if one is served. */
  url?: string
  log?(text: string): void
}
