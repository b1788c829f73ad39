import type { WebSocket } from 'ws'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { type Action, params } from '../../actors/contract/params.js'
import type { Guest } from '../../actors/contract/phone.js'
import { MAX_SUBSCRIPTIONS, PROTOCOL_VERSION, type RequestId, type ServerMessage } from '../protocol.js'
import { isToken } from './access.js'
import type { BridgeOptions, Counts, Peer } from './bridge-options.js'
import { type ClientMessage, readMessage } from './read-message.js'

/** More than the longest line of an engine, so that only a client that has stopped reading reaches it. */
const MAX_BACKLOG_BYTES = 32 * 1024 * 1024

/** What one client has not read. */
class Backlog {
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

/** Past this, a client's further requests are left unread until some are answered. */
const MAX_OPEN_REQUESTS = 256
const HELLO_WITHIN_MS = 10_000
const POLICY_VIOLATION = 1008

type Message<Type> = Extract<ClientMessage, { type: Type }>

const isAction = (name: string): name is Action => Object.hasOwn(params, name)

/** Serves one client. Nothing that it sends, or fails to read, reaches another. */
export class Connection {
  readonly #socket: WebSocket
  readonly #options: BridgeOptions
  readonly #counts: Counts
  readonly #backlog: Backlog
  readonly #gone = new AbortController()
  readonly #peer: Peer = { gone: this.#gone.signal }
  readonly #cancels = new Map<RequestId, () => void>()
  readonly #helloTimer = setTimeout(() => this.#socket.terminate(), HELLO_WITHIN_MS)
  #signedIn = false
  /** A paired device, which gets its own narrow view of the supervisor and none of the daemon's methods. */
  #guest: Guest | undefined
  #openRequests = 0

  constructor(socket: WebSocket, options: BridgeOptions, counts: Counts) {
    this.#socket = socket
    this.#options = options
    this.#counts = counts
    this.#backlog = new Backlog(socket, options.maxBacklogBytes)
    socket.on('message', (frame: Buffer) => this.#receive(frame))
    // After a broken frame, ws itself closes the socket with the code that says why.
    socket.on('error', () => counts.errors++)
    socket.once('close', () => {
      clearTimeout(this.#helloTimer)
      if (this.#signedIn) counts.clients--
      for (const cancel of this.#cancels.values()) cancel()
      this.#gone.abort()
    })
  }

  #receive(frame: Buffer): void {
    if (this.#socket.readyState !== this.#socket.OPEN) return
    const reading = readMessage(frame)
    if ('error' in reading) return this.#fail(reading.id, reading.error)
    const { message } = reading
    try {
      if (this.#signedIn) this.#serve(message)
      else this.#signIn(message)
    } catch (error) {
      this.#fail('id' in message ? message.id : null, error)
    }
  }

  #signIn(message: ClientMessage): void {
    const { token, version, admit } = this.#options
    const isOwner = message.type === 'hello' && isToken(message.token, token)
    if (message.type === 'hello' && !isOwner) this.#guest = this.#options.guest?.(message.token)
    if (message.type !== 'hello' || !(isOwner || this.#guest)) {
      throw new BideError(
        'unauthorized',
        "The token is wrong or missing; use the one in the data folder's `token` file, or run `bide open`.",
      )
    }
    const { protocol = PROTOCOL_VERSION } = message
    if (protocol !== PROTOCOL_VERSION) {
      const cure = protocol > PROTOCOL_VERSION ? 'run `bide daemon restart` with the newer Bide' : 'upgrade the client'
      const cause = `The client speaks protocol ${protocol} and the daemon (Bide ${version}) speaks ${PROTOCOL_VERSION}`
      throw new BideError('version_mismatch', `${cause}; ${cure}.`)
    }
    admit?.(this.#peer, message.client)
    clearTimeout(this.#helloTimer)
    this.#signedIn = true
    this.#counts.clients++
    this.#send({
      type: 'welcome',
      protocol,
      version,
      actions: Object.keys(params),
      credential: this.#guest?.credential,
    })
    this.#guest?.revoked.addEventListener('abort', () => this.#socket.close(POLICY_VIOLATION, 'unauthorized'), {
      signal: this.#gone.signal,
    })
  }

  #serve(message: ClientMessage): void {
    switch (message.type) {
      case 'request':
        return void this.#answer(message)
      case 'subscribe':
      case 'watchSteps':
        return this.#stream(message)
      case 'cancel':
        this.#cancels.get(message.id)?.()
        return void this.#cancels.delete(message.id)
      case 'ping':
        return this.#send({ type: 'pong' })
      case 'hello':
        throw new BideError('bad_request', 'This connection is already signed in; send `hello` only once.')
    }
  }

  async #answer({ id, method, params: argument = {} }: Message<'request'>): Promise<void> {
    this.#counts.requests++
    if (++this.#openRequests >= MAX_OPEN_REQUESTS) this.#socket.pause()
    try {
      this.#send({ type: 'result', id, result: (await this.#call(method, argument)) ?? null })
    } catch (error) {
      this.#fail(id, error)
    }
    if (--this.#openRequests < MAX_OPEN_REQUESTS && this.#socket.isPaused) this.#socket.resume()
  }

  #call(method: string, argument: unknown): unknown {
    const { bide } = this.#guest ?? this.#options
    const methods = (!this.#guest && this.#options.methods) || {}
    // Every action checks its own argument, so that an error reads the same in-process and over the bridge.
    if (isAction(method)) return Reflect.apply(bide[method], bide, [argument])
    if (Object.hasOwn(methods, method)) return methods[method]?.(argument, this.#peer)
    throw new BideError('bad_request', `There is no method ${JSON.stringify(method)}; the welcome message lists them.`)
  }

  #stream(message: Message<'subscribe' | 'watchSteps'>): void {
    const { id } = message
    const { bide } = this.#guest ?? this.#options
    if (this.#cancels.has(id)) throw new BideError('bad_request', `Subscription ${id} is open; choose another id.`)
    if (this.#cancels.size >= MAX_SUBSCRIPTIONS) {
      throw new BideError('limit_reached', `A connection may have ${MAX_SUBSCRIPTIONS} subscriptions; cancel one.`)
    }
    if (message.type === 'subscribe') this.#backlog.excuseThisTick()
    const cancel =
      message.type === 'subscribe'
        ? bide.subscribe((event) => this.#send({ type: 'event', id, event }), { after: message.after })
        : bide.watchSteps((step) => this.#send({ type: 'step', id, step }))
    this.#cancels.set(id, cancel)
  }

  #fail(id: RequestId | null, error: unknown): void {
    const code = error instanceof BideError ? error.code : 'internal'
    this.#counts[this.#signedIn ? 'errors' : 'refused']++
    this.#send({ type: 'error', id, error: { code, message: messageOf(error) } })
    if (!this.#signedIn) this.#socket.close(POLICY_VIOLATION, code)
  }

  #send(message: ServerMessage): void {
    const socket = this.#socket
    if (socket.readyState !== socket.OPEN) return
    if (!this.#backlog.isOverLimit()) return socket.send(JSON.stringify(message))
    this.#counts.dropped++
    socket.terminate()
  }
}
