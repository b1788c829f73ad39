import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { hostname } from 'node:os'
import type { BridgeOptions } from './bridge-options.js'

const digest = (text: string): Buffer => createHash('sha256').update(text).digest()

/** Takes the same time however much of `offered` is right. */
export function isToken(offered: string, token: string): boolean {
  return timingSafeEqual(digest(offered), digest(token))
}

/**
 * Says why a request's `Host` or `Origin` is refused, or nothing if both are the bridge's own or listed. The first
 * stops a page whose name was pointed at this machine, and the second any other page that the user has open.
 */
export async function refusalOf(request: IncomingMessage, options: BridgeOptions): Promise<string | undefined> {
  const own = ownOrigins(request, options.listen)
  const { host = '', origin } = request.headers
  const hasHost = (origins: URL[]): boolean =>
    origins.some((each) => each.href === parse(`${each.protocol}//${host}`)?.href)
  const hasOrigin = (origins: URL[]): boolean =>
    origin === undefined || origins.some((each) => `${each.protocol}//${each.host}` === origin.toLowerCase())
  if (hasHost(own) && hasOrigin(own)) return undefined

  const { values } = await options.bide.settings()
  const allowed = [...own, ...values.allowedOrigins.flatMap((each) => parse(each) ?? [])]
  const foreign = !hasHost(allowed) ? 'Host' : !hasOrigin(allowed) ? 'Origin' : undefined
  return foreign && `This ${foreign} is not the bridge's own; list it in the allowedOrigins setting.`
}

function ownOrigins({ socket }: IncomingMessage, listen = '127.0.0.1'): URL[] {
  const reached = (socket.localAddress ?? '').replace(/^::ffff:/, '')
  const isLoopback = reached.startsWith('127.') || reached === '::1'
  const names = [reached, listen, isLoopback ? 'localhost' : hostname()]
  return names.flatMap((name) => parse(`http://${name.includes(':') ? `[${name}]` : name}:${socket.localPort}`) ?? [])
}

function parse(origin: string): URL | undefined {
  return URL.canParse(origin) ? new URL(origin) : undefined
}
