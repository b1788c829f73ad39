import type { WebSocket } from 'ws'

/** More than the longest line of an engine, so that only a client that has stopped reading reaches it. */
const MAX_BACKLOG_BYTES = 32 * 1024 * 1024

/** What one client has not read. */
export class Backlog {
  readonly #socket: WebSocket
  readonly #maxBytes: number
  #excusedBytes = 0

  constructor(socket: WebSocket, maxBytes = MAX_BACKLOG_BYTES) {
    this.#socket = socket
    this.#maxBytes = maxBytes
  }

  isOverLimit(): boolean {
    const { bufferedAmount } = this.#socket
    if (Number.isFinite(this.#excusedBytes)) this.#excusedBytes = Math.min(this.#excusedBytes, bufferedAmount)
    return bufferedAmount > this.#maxBytes + this.#excusedBytes
  }

  /**
   * What a subscriber missed is sent in one tick, before it can read any of it. Were that counted, a client that had
   * missed much would be dropped each time that it came back.
   */
  excuseThisTick(): void {
    if (this.#socket.bufferedAmount > this.#maxBytes) return
    this.#excusedBytes = Infinity
    setImmediate(() => (this.#excusedBytes = this.#socket.bufferedAmount))
  }
}
