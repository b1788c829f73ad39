import type { Bide } from '../../actors/contract/api.js'
import type { Guest } from '../../actors/contract/phone.js'

/** One signed-in client. */
export interface Peer {
  /** Aborts when it has gone, for whatever reason. */
  gone: AbortSignal
}

export interface BridgeOptions {
  bide: Bide
  token: string
  /** The version of Bide, which clients are told. */
  version: string
  /** The address to listen on. By default 127.0.0.1. */
  listen?: string
  /** By default a free one. */
  port?: number
  /** The folder of the console's built files. */
  consoleDir?: string
  /** More methods, which check their own arguments. They are no part of the published protocol. */
  methods?: Record<string, (params: unknown, peer: Peer) => unknown>
  /** Asked about a token that is not `token`. To throw is to say why it is turned away. */
  guest?(credential: string): Guest | undefined
  /** Called before a client is welcomed, with what it calls itself. To throw is to turn it away. */
  admit?(peer: Peer, client: string | undefined): void
  maxBacklogBytes?: number
}

/** What /metrics says of the bridge itself. */
export interface Counts {
  clients: number
  requests: number
  errors: number
  refused: number
  dropped: number
}
