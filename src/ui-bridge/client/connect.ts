import { BideError } from '../../actors/contract/bide-error.js'
import { PROTOCOL_VERSION } from '../protocol.js'
import { Channel } from './channel.js'
import { clientOf, type Client } from './client-of.js'
import type { SocketClass } from './open-link.js'

export interface ConnectOptions {
  /** The daemon's address, as `bide serve` prints it. `ws:` and `wss:` work too. */
  url: string
  /** By default the one in the address, after `#token=`. */
  token?: string
}

/**
 * Connects to a daemon, or rejects. From then on the client reconnects by itself: a subscription misses nothing and
 * sees nothing twice, and a `send` or `create` that was under way is sent again under the same `clientId`.
 */
export async function connect(options: ConnectOptions): Promise<Client> {
  if (!/^(?:http|ws)s?:\/\//.test(options.url) || !URL.canParse(options.url)) {
    throw new BideError('invalid_argument', 'The url must be like http://127.0.0.1:4711; `bide serve` prints it.')
  }
  const { origin, pathname, hash } = new URL(options.url)
  let token = options.token ?? new URLSearchParams(hash.slice(1)).get('token') ?? ''
  const locate = (): { url: string; token: string } => ({ url: origin + pathname, token: token.trim() })
  const channel = new Channel({ locate, protocol: PROTOCOL_VERSION, Socket: await findSocketClass() })
  const welcome = await channel.open()
  // A pairing code is good once.
  token = welcome.credential ?? token
  return clientOf(channel, welcome)
}

/** Node 20 has no WebSocket of its own. A bundler for browsers resolves `ws` to a stub, which is never reached. */
async function findSocketClass(): Promise<SocketClass> {
  const builtIn: SocketClass | undefined = Reflect.get(globalThis, 'WebSocket')
  return builtIn ?? (await import('ws')).default
}
