import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { BideEvent, Step } from '../../actors/contract/views.js'
import { MAX_SUBSCRIPTIONS, type RequestId, type ServerMessage, type Welcome } from '../protocol.js'
import { openLink, type Link, type SocketClass } from './open-link.js'
import { OpenRequests } from './open-requests.js'

const FIRST_RETRY_MS = 50
const SLOWEST_RETRY_MS = 5000
/** How long requests wait for a daemon that is away. Subscriptions wait for ever. */
const PATIENCE_MS = 30_000

/** `closed` is final: after `close()`, or when the daemon no longer takes the token or the protocol. */
export type ConnectionState = 'open' | 'reconnecting' | 'closed'
export type ConnectionListener = (state: ConnectionState, error?: BideError) => void

export interface ChannelOptions {
  /** Asked before each attempt, because a daemon that found its port taken comes back on another. */
  locate(): { url: string; token: string }
  /** Whether requests go on waiting, past the usual time, after an attempt has failed in this way. */
  waitsOn?(error: BideError): boolean
  protocol?: number
  client?: string
  Socket: SocketClass
}

type Stream =
  | { type: 'subscribe'; after?: number; listener: (event: BideEvent) => void }
  | { type: 'watchSteps'; listener: (step: Step) => void }

/** Requests and subscriptions over a link that is opened again whenever it is lost. */
export class Channel {
  state: ConnectionState = 'reconnecting'
  readonly #options: ChannelOptions
  readonly #closing = new AbortController()
  readonly #requests = new OpenRequests()
  readonly #streams = new Map<RequestId, Stream>()
  readonly #listeners = new Set<ConnectionListener>()
  #link: Link | undefined
  #lastId = 0
  #retryTimer: ReturnType<typeof setTimeout> | undefined
  #waitingSince = 0
  #closedBy: BideError | undefined

  constructor(options: ChannelOptions) {
    this.#options = options
  }

  /** One attempt. Only a link that was once open is opened again. */
  async open(): Promise<Welcome> {
    const { locate, protocol, client, Socket } = this.#options
    const { url, token } = locate()
    const link = await openLink({
      url: url.replace(/^http/, 'ws'),
      token,
      protocol,
      client,
      Socket,
      signal: this.#closing.signal,
      onMessage: (message) => this.#receive(message),
      onLost: () => this.#lost(),
    })
    if (this.#closedBy) throw this.#closedBy
    this.#link = link
    for (const [id, stream] of this.#streams) this.#start(id, stream)
    this.#requests.connected(link.send)
    this.#become('open')
    return link.welcome
  }

  /** A `repeatable` request is sent again if the link is lost before its answer. */
  call(method: string, params: object | undefined, repeatable: boolean): Promise<unknown> {
    if (this.#closedBy) return Promise.reject(this.#closedBy)
    if (this.#requests.size === 0) this.#waitingSince = Date.now()
    return this.#requests.add(++this.#lastId, method, params, repeatable)
  }

  stream(stream: Stream): () => void {
    if (this.#streams.size >= MAX_SUBSCRIPTIONS) {
      throw new BideError('limit_reached', `A client may have ${MAX_SUBSCRIPTIONS} subscriptions; cancel one.`)
    }
    const id = ++this.#lastId
    this.#streams.set(id, stream)
    this.#start(id, stream)
    return () => {
      if (this.#streams.delete(id)) this.#link?.send(JSON.stringify({ type: 'cancel', id }))
    }
  }

  onState(listener: ConnectionListener): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  close(cause?: BideError): void {
    if (this.#closedBy) return
    this.#closedBy = cause ?? new BideError('closed', 'The client is closed; connect again.')
    this.#link = undefined
    clearTimeout(this.#retryTimer)
    this.#closing.abort()
    this.#requests.rejectAll(this.#closedBy)
    this.#become('closed', cause)
  }

  #start(id: RequestId, stream: Stream): void {
    const { listener, ...message } = stream
    this.#link?.send(JSON.stringify({ ...message, id }))
  }

  #receive(message: ServerMessage): void {
    if (!('id' in message) || message.id === null) return
    const stream = this.#streams.get(message.id)
    if (message.type === 'result') this.#requests.take(message.id)?.resolve(message.result)
    if (message.type === 'error') {
      this.#requests.take(message.id)?.reject(new BideError(message.error.code, message.error.message))
      // A subscription has no way to reject, so one whose `after` is refused starts from a snapshot.
      if (stream?.type === 'subscribe' && stream.after !== undefined) {
        stream.after = undefined
        this.#start(message.id, stream)
      }
    }
    if (message.type === 'step' && stream?.type === 'watchSteps') stream.listener(message.step)
    if (message.type === 'event' && stream?.type === 'subscribe') {
      if ('seq' in message.event) stream.after = message.event.seq
      stream.listener(message.event)
    }
  }

  #lost(): void {
    this.#link = undefined
    this.#waitingSince = Date.now()
    this.#requests.disconnected()
    this.#retryIn(FIRST_RETRY_MS)
    this.#become('reconnecting')
  }

  #retryIn(delayMs: number): void {
    const failed = (thrown: unknown): void => {
      if (this.state !== 'reconnecting') return
      const error = thrown instanceof BideError ? thrown : new BideError('unreachable', messageOf(thrown))
      if (error.code === 'unauthorized' || error.code === 'version_mismatch') return this.close(error)
      if (this.#options.waitsOn?.(error)) this.#waitingSince = Date.now()
      if (Date.now() - this.#waitingSince > PATIENCE_MS) this.#requests.rejectAll(error)
      this.#retryIn(Math.min(delayMs * 1.5, SLOWEST_RETRY_MS))
    }
    // The jitter keeps the clients of one daemon from all coming back in the same instant.
    this.#retryTimer = setTimeout(() => void this.open().catch(failed), delayMs * (0.5 + Math.random() / 2))
  }

  #become(state: ConnectionState, error?: BideError): void {
    this.state = state
    for (const listener of this.#listeners) listener(state, error)
  }
}
