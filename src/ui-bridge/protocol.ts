import type { ErrorCode } from '../actors/contract/bide-error.js'
import type { BideEvent, Step } from '../actors/contract/views.js'

/** Raised only by a change that an older client cannot live with. A new action or field is no such change. */
export const PROTOCOL_VERSION = 1

/** The most that a client may send in one message. */
export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024

export const MAX_SUBSCRIPTIONS = 256

/** Chosen by the client, and repeated in each answer. */
export type RequestId = number | string

export interface Welcome {
  type: 'welcome'
  protocol: number
  /** The daemon's version of Bide. */
  version: string
  /** The methods that a request may name. */
  actions: string[]
  /** In answer to a pairing code: the device's own credential, which is its `token` from now on. */
  credential?: string
}

export type ServerMessage =
  | Welcome
  | { type: 'result'; id: RequestId; result: unknown }
  /** `id` is null when the message had none that could be read. */
  | { type: 'error'; id: RequestId | null; error: { code: ErrorCode; message: string } }
  | { type: 'event'; id: RequestId; event: BideEvent }
  | { type: 'step'; id: RequestId; step: Step }
  | { type: 'pong' }
