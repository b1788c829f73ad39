import { readFile } from 'node:fs/promises'
import { checkServerIdentity } from 'node:tls'
import {
  AuthorizationError,
  connect,
  credsAuthenticator,
  type NatsConnection,
  nkeyAuthenticator,
  type NodeConnectionOptions,
} from '@nats-io/transport-node'
import { BideError, messageOf } from '../../../actors/contract/bide-error.js'
import type { FleetOptions } from './fleet-options.js'
import { readNatsUrl } from './read-nats-url.js'

const CONNECT_WITHIN_MS = 5000
/** Two pings without an answer end the connection. */
const PING_EVERY_MS = 10_000

/** One connection, which is not opened again when it is lost. The files are read each time, so they can be renewed. */
export async function connectNats(options: FleetOptions): Promise<NatsConnection> {
  const { servers, needsTls, login } = readNatsUrl(options.url)
  const { host, credsFile, caFile, certFile, keyFile } = options
  const where = `NATS at ${servers.join(', ')}`
  const tls = { caFile, certFile, keyFile, checkServerIdentity: identityCheck(servers) }
  try {
    return await connect({
      servers,
      name: `bide ${host}`,
      reconnect: false,
      timeout: CONNECT_WITHIN_MS,
      pingInterval: PING_EVERY_MS,
      ...(credsFile ? await readCredentials(credsFile) : login),
      ...((needsTls || caFile || certFile) && { tls }),
    })
  } catch (error) {
    if (error instanceof AuthorizationError) {
      throw new BideError('unauthorized', `${where} refused this host's credentials; correct --nats or --nats-creds.`)
    }
    const why = messageOf(error ?? '') || 'no connection'
    const cure = /tls|ssl|certificate/i.test(why)
      ? "check the server's TLS, and --nats-ca, --nats-cert and --nats-key"
      : 'check --nats, and that the server runs'
    throw new BideError('unreachable', `${where} cannot be reached (${why}); ${cure}.`)
  }
}

/** For a server that is given by its IP address, the client would compare the certificate with "localhost". */
function identityCheck(servers: string[]): typeof checkServerIdentity {
  const names = servers.map((server) => server.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''))
  return (_, certificate) => {
    const mismatches = names.map((name) => checkServerIdentity(name, certificate))
    return mismatches.includes(undefined) ? undefined : mismatches[0]
  }
}

async function readCredentials(file: string): Promise<Partial<NodeConnectionOptions>> {
  const text = (await readFile(file, 'utf8')).trim().replaceAll('\r\n', '\n')
  if (text.includes('BEGIN NATS USER JWT')) return { authenticator: credsAuthenticator(Buffer.from(`${text}\n`)) }
  const seed = /^SU[A-Z2-7]{56}$/m.exec(text)?.[0]
  if (seed) return { authenticator: nkeyAuthenticator(Buffer.from(seed)) }
  const line = text.split('\n').find((one) => /^\s*[^\s#]/.test(one)) ?? ''
  const [user = '', ...rest] = line.trim().split(':')
  return rest.length > 0 ? { user, pass: rest.join(':') } : { token: user }
}
