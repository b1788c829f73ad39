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
import { nanos, type NatsConnection } from '@nats-io/transport-node'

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
export async function openShared(nats: NatsConnection, ended: AbortSignal): Promise<Shared> {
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
