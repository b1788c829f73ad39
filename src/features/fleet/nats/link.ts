import { setMaxListeners } from 'node:events'
import { readFile } from 'node:fs/promises'
import { checkServerIdentity } from 'node:tls'
import {
  AckPolicy,
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamClient,
  jetstreamManager,
  RetentionPolicy,
} from '@nats-io/jetstream'
import { type KV, Kvm } from '@nats-io/kv'
import {
  AuthorizationError,
  connect,
  credsAuthenticator,
  nanos,
  type NatsConnection,
  nkeyAuthenticator,
  type NodeConnectionOptions,
} from '@nats-io/transport-node'
import { BideError, messageOf } from '../../../actors/contract/bide-error.js'
import type { Clock } from '../../../actors/contract/ports.js'
import { pause } from '../../../io/system-clock.js'
import { type FleetOptions, readNatsUrl } from './fleet-options.js'

export const WORK = { stream: 'BIDE_WORK', subject: 'bide.work', consumer: 'hosts' }
export const MAX_QUEUED_JOBS = 1000
/** A job that a host took off the queue and then did nothing about is offered again after this long. */
const OFFER_AGAIN_MS = 10_000
/** Left free in each message for its headers. */
const HEADER_BYTES = 512

/** What the hosts share, over one connection. */
export interface Shared {
  nats: NatsConnection
  jetstream: JetStreamClient
  sessions: KV
  hosts: KV
  tickets: KV
  maxMessageBytes: number
  /** Aborts when the connection has ended. */
  ended: AbortSignal
}

/** Makes what is missing. What is there is left as it is, so an operator can give it replicas or limits. */
async function openShared(nats: NatsConnection, ended: AbortSignal): Promise<Shared> {
  const manager = await jetstreamManager(nats)
  const jetstream = manager.jetstream()
  // A direct read can come from a replica that is behind, and a claim must see the latest.
  const bucket = (name: string): Promise<KV> => new Kvm(jetstream).create(name, { history: 1, allow_direct: false })
  const [sessions, hosts, tickets] = [
    await bucket('bide_sessions'),
    await bucket('bide_hosts'),
    await bucket('bide_tickets'),
  ]
  await manager.streams.info(WORK.stream).catch((error: unknown) => {
    if (!hasCode(error, JetStreamApiCodes.StreamNotFound)) throw error
    return manager.streams.add({
      name: WORK.stream,
      subjects: [WORK.subject],
      retention: RetentionPolicy.Workqueue,
      max_msgs: MAX_QUEUED_JOBS,
      discard: DiscardPolicy.New,
    })
  })
  await manager.consumers.info(WORK.stream, WORK.consumer).catch((error: unknown) => {
    if (!hasCode(error, JetStreamApiCodes.ConsumerNotFound)) throw error
    return manager.consumers.add(WORK.stream, {
      durable_name: WORK.consumer,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(OFFER_AGAIN_MS),
      max_ack_pending: MAX_QUEUED_JOBS,
    })
  })
  const maxMessageBytes = (nats.info?.max_payload ?? 1024 * 1024) - HEADER_BYTES
  return { nats, jetstream, sessions, hosts, tickets, maxMessageBytes, ended }
}

export function hasCode(error: unknown, code: number): boolean {
  return error instanceof JetStreamApiError && error.code === code
}

const CONNECT_WITHIN_MS = 5000
/** Two pings without an answer end the connection. */
const PING_EVERY_MS = 10_000

/** One connection, which is not opened again when it is lost. The files are read each time, so they can be renewed. */
async function connectNats(options: FleetOptions): Promise<NatsConnection> {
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

const FIRST_RETRY_MS = 250
const SLOWEST_RETRY_MS = 4000

interface Plan {
  /** To throw is to stay out of the fleet for now. */
  enter(shared: Shared): Promise<void>
  /** Each ends with the connection at the latest. One that throws ends the connection. */
  duties: ((shared: Shared) => Promise<void>)[]
  log(text: string): void
}

/**
 * Keeps this host in the fleet. Every connection starts from nothing, so there is one way back from a cut cable, a
 * restarted server and a server that has lost its disk.
 */
export class Link {
  /** Why this host is not in the fleet, while it is not. */
  trouble: BideError | undefined = new BideError('unreachable', 'This host has not yet joined its fleet; try again.')
  shared: Shared | undefined
  readonly #options: FleetOptions
  readonly #clock: Clock
  readonly #closer = new AbortController()
  #nats: NatsConnection | undefined
  #visit: Promise<void> | undefined

  constructor(options: FleetOptions, clock: Clock) {
    this.#options = options
    this.#clock = clock
    setMaxListeners(0, this.#closer.signal)
  }

  get closing(): AbortSignal {
    return this.#closer.signal
  }

  need(): Shared {
    if (this.shared) return this.shared
    throw new BideError('unreachable', this.trouble?.message ?? 'This host has left its fleet.')
  }

  /** Resolves once the first try has succeeded or failed. */
  open(plan: Plan): Promise<void> {
    return new Promise((tried) => void this.#keep(plan, tried))
  }

  async close(): Promise<void> {
    this.#closer.abort()
    await this.#nats?.close()
    await this.#visit
  }

  async #keep(plan: Plan, tried: () => void): Promise<void> {
    for (let retryMs = FIRST_RETRY_MS; !this.closing.aborted; retryMs = Math.min(retryMs * 2, SLOWEST_RETRY_MS)) {
      const startedAt = this.#clock.now()
      try {
        this.#nats = await connectNats(this.#options)
        await (this.#visit = this.#stay(this.#nats, plan, tried))
      } catch (error) {
        this.#note(error, plan)
      }
      tried()
      if (this.#clock.now() - startedAt > 2 * SLOWEST_RETRY_MS) retryMs = FIRST_RETRY_MS
      await pause(this.#clock, retryMs * (0.5 + Math.random() / 2), this.closing)
    }
  }

  async #stay(nats: NatsConnection, plan: Plan, onJoined: () => void): Promise<void> {
    const ender = new AbortController()
    setMaxListeners(0, ender.signal)
    const lost = nats.closed().then(() => ender.abort())
    let duties: Promise<void>[] = []
    try {
      if (this.closing.aborted) return
      const shared = await openShared(nats, ender.signal)
      await plan.enter(shared)
      this.shared = shared
      this.trouble = undefined
      duties = plan.duties.map((duty) => duty(shared))
      plan.log(`Joined the fleet at ${nats.getServer()} as ${this.#options.host}.`)
      onJoined()
      await Promise.race([lost, Promise.all(duties)])
      throw new Error('the connection ended')
    } catch (error) {
      // Whatever a duty failed with, it is the end of the connection that explains it.
      this.#note(nats.isClosed() ? new Error('the connection ended') : error, plan)
    } finally {
      this.shared = undefined
      ender.abort()
      await nats.close()
      await Promise.allSettled(duties)
    }
  }

  #note(error: unknown, plan: Plan): void {
    const trouble = error instanceof BideError ? error : this.#explain(error)
    if (!this.closing.aborted && trouble.message !== this.trouble?.message) plan.log(trouble.message)
    this.trouble = trouble
  }

  #explain(error: unknown): BideError {
    const why = messageOf(error)
    const cure = /jetstream.*not enabled/i.test(why)
      ? 'start nats-server with --jetstream'
      : /permission/i.test(why)
        ? 'give this NATS user the subjects in docs/fleet.md'
        : 'this host goes on alone, and joins again by itself'
    const where = readNatsUrl(this.#options.url).servers.join(', ')
    return new BideError('unreachable', `NATS at ${where} cannot be used (${why}); ${cure}.`)
  }
}
