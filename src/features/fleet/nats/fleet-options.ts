import { BideError } from '../../../actors/contract/bide-error.js'

interface NatsAddress {
  /** Each as `host:port`, with no secret, so they may be shown. */
  servers: string[]
  needsTls: boolean
  /** `USER:PASSWORD`, or a token. */
  login: { user: string; pass: string } | { token: string } | undefined
}

const USUAL_PORT = '4222'

/** No error repeats the URL: in one that cannot be read, the secret could be anywhere. */
export function readNatsUrl(text: string): NatsAddress {
  const urls = text.split(',').map((one) => parse(one.trim()))
  const secret = urls.find(({ username }) => username !== '')
  const [user, pass] = [decode(secret?.username ?? ''), decode(secret?.password ?? '')]
  return {
    servers: urls.map(({ hostname, port }) => `${hostname}:${port || USUAL_PORT}`),
    needsTls: urls.some(({ protocol }) => protocol === 'tls:'),
    login: secret && (pass === '' ? { token: user } : { user, pass }),
  }
}

function parse(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  const isBare = url && ['', '/'].includes(url.pathname + url.search + url.hash)
  if (url && isBare && url.hostname !== '' && ['nats:', 'tls:'].includes(url.protocol)) return url
  throw wrongUrl()
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    throw wrongUrl()
  }
}

function wrongUrl(): BideError {
  const form = 'nats://HOST:PORT or tls://HOST:PORT, with any USER:PASSWORD@ or TOKEN@ percent-encoded'
  return new BideError('invalid_argument', `The NATS URL cannot be read; give it as ${form}.`)
}

/** How a daemon joins a fleet. It is kept in the data folder for a restart, so its paths are absolute. */
export interface FleetOptions {
  /** One URL, or those of a cluster with commas between. It may hold a secret. */
  url: string
  host: string
  /** Queued work is claimed only while fewer sessions than this are at work. */
  room: number
  credsFile?: string
  caFile?: string
  certFile?: string
  keyFile?: string
}

/** The word for no host in particular, which is why none may have it as its name. */
export const ANY_HOST = 'any'

/** A name is one token of a NATS subject. */
export const HOST_NAME = /^[A-Za-z0-9][\w-]{0,62}$/
