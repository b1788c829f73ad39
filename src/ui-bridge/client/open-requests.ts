import { BideError } from '../../actors/contract/bide-error.js'
import { MAX_MESSAGE_BYTES, type RequestId } from '../protocol.js'

const MAX_OPEN_REQUESTS = 10_000

interface OpenRequest {
  text: string
  /** Sending it twice does what sending it once does. */
  repeatable: boolean
  sent: boolean
  resolve(result: unknown): void
  reject(error: BideError): void
}

/** The requests that await an answer, across connections. */
export class OpenRequests {
  readonly #requests = new Map<RequestId, OpenRequest>()
  #send: ((text: string) => void) | undefined

  get size(): number {
    return this.#requests.size
  }

  add(id: RequestId, method: string, params: object | undefined, repeatable: boolean): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const text = JSON.stringify({ type: 'request', id, method, params })
      if (new TextEncoder().encode(text).length > MAX_MESSAGE_BYTES) {
        throw new BideError('too_large', 'The request is over 4 MB; put the long text in a file and name that.')
      }
      if (this.#requests.size >= MAX_OPEN_REQUESTS) {
        throw new BideError('limit_reached', `${MAX_OPEN_REQUESTS} requests await an answer; wait for some of them.`)
      }
      this.#requests.set(id, { text, repeatable, sent: this.#send !== undefined, resolve, reject })
      this.#send?.(text)
    })
  }

  take(id: RequestId): Pick<OpenRequest, 'resolve' | 'reject'> | undefined {
    const request = this.#requests.get(id)
    this.#requests.delete(id)
    return request
  }

  /** Sends those that wait, in the order in which they were made, and each later one at once. */
  connected(send: (text: string) => void): void {
    this.#send = send
    for (const request of this.#requests.values()) {
      request.sent = true
      send(request.text)
    }
  }

  disconnected(): void {
    this.#send = undefined
    const message = 'The connection was lost before Bide answered; look whether the action took effect, or try again.'
    for (const [id, { sent, repeatable }] of this.#requests) {
      if (sent && !repeatable) this.take(id)?.reject(new BideError('unreachable', message))
    }
  }

  rejectAll(error: BideError): void {
    for (const id of this.#requests.keys()) this.take(id)?.reject(error)
  }
}
