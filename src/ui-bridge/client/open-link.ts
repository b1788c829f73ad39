import { BideError } from '../../actors/contract/bide-error.js'
import type { ServerMessage, Welcome } from '../protocol.js'

/** A daemon on a busy machine may be slow, but one that says nothing for this long is not coming. */
const WELCOME_WITHIN_MS = 20_000
/** A network that goes away closes no socket, so a link that is silent through two pings counts as lost. */
const PING_EVERY_MS = 30_000

/** The `cause` of the error for a daemon that takes the connection and then says nothing. */
export const NO_ANSWER = 'it did not answer'

/** What a browser's WebSocket and that of `ws` have in common. */
interface Socket {
  send(text: string): void
  close(): void
  terminate?(): void
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void
  addEventListener(type: 'error', listener: (event: { message?: string }) => void): void
  addEventListener(type: 'open' | 'close', listener: () => void): void
}

export type SocketClass = new (url: string) => Socket

export interface LinkOptions {
  url: string
  token: string
  /** Left out, the daemon may speak any version. */
  protocol?: number
  client?: string
  Socket: SocketClass
  /** Closes the link, also while it opens. */
  signal: AbortSignal
  onMessage(message: ServerMessage): void
  /** Called once, if a link that was welcomed ends by any cause but `signal`. */
  onLost(): void
}

export interface Link {
  welcome: Welcome
  send(text: string): void
}

/** Opens one WebSocket and signs in. */
export function openLink({ url, Socket, signal, onMessage, onLost, ...hello }: LinkOptions): Promise<Link> {
  return new Promise((resolve, reject) => {
    const socket = new Socket(url)
    let phase: 'opening' | 'open' | 'ended' = 'opening'
    let silentPings = 0
    let timer = setInterval(() => end(unreachable(url, NO_ANSWER)), WELCOME_WITHIN_MS)
    const abort = (): void => end(new BideError('closed', 'The client is closed; connect again.'))

    function end(error: BideError): void {
      if (phase === 'ended') return
      const wasOpen = phase === 'open'
      phase = 'ended'
      clearInterval(timer)
      signal.removeEventListener('abort', abort)
      // A polite close would keep a Node process alive for as long as a stuck daemon ignores it.
      if (socket.terminate) socket.terminate()
      else socket.close()
      if (!wasOpen) reject(error)
      else if (!signal.aborted) onLost()
    }

    function ping(): void {
      if (++silentPings > 2) end(unreachable(url, 'it fell silent'))
      else socket.send('{"type":"ping"}')
    }

    function receive(message: ServerMessage | undefined): void {
      silentPings = 0
      if (phase === 'ended') return
      if (phase === 'open' && message) return onMessage(message)
      if (message?.type === 'error') return end(new BideError(message.error.code, message.error.message))
      if (message?.type !== 'welcome') return end(unreachable(url, 'something else answers there'))
      phase = 'open'
      clearInterval(timer)
      timer = setInterval(ping, PING_EVERY_MS)
      resolve({ welcome: message, send: (text) => socket.send(text) })
    }

    signal.addEventListener('abort', abort)
    socket.addEventListener('open', () => socket.send(JSON.stringify({ type: 'hello', ...hello })))
    socket.addEventListener('message', ({ data }) => receive(parse(data)))
    socket.addEventListener('error', ({ message }) => end(unreachable(url, message || 'the connection failed')))
    socket.addEventListener('close', () => end(unreachable(url, 'the connection closed')))
  })
}

/** A daemon that took the token is trusted to keep to the protocol, which spares every client a validator. */
function parse(data: unknown): ServerMessage | undefined {
  try {
    return JSON.parse(String(data))
  } catch {
    return undefined
  }
}

function unreachable(url: string, cause: string): BideError {
  return cause.endsWith(': 403')
    ? new BideError('unauthorized', `Bide refuses to be called as ${url}; list that in its allowedOrigins setting.`)
    : new BideError('unreachable', `Bide cannot be reached at ${url} (${cause}); see \`bide daemon status\`.`, {
        cause,
      })
}
