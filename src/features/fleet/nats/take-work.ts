import type { JsMsg } from '@nats-io/jetstream'
import { BideError } from '../../../actors/contract/bide-error.js'
import type { SessionView } from '../../../actors/contract/views.js'
import type { Core } from '../../../actors/extension.js'
import { readJson } from '../../../detect/read-json.js'
import { type Shared, WORK } from './link.js'
import type { Pulse } from './pulse.js'
import { fleetKeys, type Ticket } from './records.js'
import { job, type Job, readTicket, swapTicket } from './tickets.js'

const PULL_FOR_MS = 30_000
const FIRST_PASS_MS = 20
const SLOWEST_PASS_MS = 2000
/** These say nothing about the job, which is tried again. */
const PASSING_FAULTS = new Set(['closed', 'store_failed'])

export interface Worker {
  core: Core
  host: string
  /** Fires when `hasRoom` may have changed. */
  pulse: Pulse
  hasRoom(): boolean
  canRun(params: Job['params']): Promise<boolean>
  /** With the same `clientId`, it gives the same session. */
  start(params: Job['params']): Promise<SessionView>
}

/** Takes jobs off the work queue while this host has room. The queue may offer a job twice; its ticket is won once. */
export async function takeWork(shared: Shared, worker: Worker): Promise<void> {
  const unfinished = readJson(job, worker.core.store.get(fleetKeys.taking))
  if (unfinished) await settle(shared, worker, unfinished)
  const consumer = await shared.jetstream.consumers.get(WORK.stream, WORK.consumer)
  for (;;) {
    await worker.pulse.until(worker.hasRoom, shared.ended)
    if (shared.ended.aborted) return
    const offers = await consumer.fetch({ max_messages: 1, expires: PULL_FOR_MS })
    const stop = (): void => offers.stop()
    if (shared.ended.aborted) stop()
    shared.ended.addEventListener('abort', stop)
    for await (const offer of offers) await consider(shared, worker, offer)
    shared.ended.removeEventListener('abort', stop)
  }
}

async function consider(shared: Shared, worker: Worker, offer: JsMsg): Promise<void> {
  const offered = readJson(job, offer.string())
  if (offered && (await settle(shared, worker, offered))) return offer.ack()
  // A newer Bide on another host may be able to read it.
  if (!offered) worker.core.problem('A job on the work queue cannot be read; run one version of Bide on all hosts.')
  // The jitter keeps a job from coming round to the same hosts for ever.
  const passMs = Math.min(FIRST_PASS_MS * offer.info.deliveryCount ** 2, SLOWEST_PASS_MS)
  offer.nak(Math.ceil(passMs * (0.5 + Math.random() / 2)))
}

/** True if the job needs no host any more. */
async function settle(shared: Shared, worker: Worker, offered: Job): Promise<boolean> {
  const { host, core } = worker
  const { view, params } = offered
  const { ticket, revision } = await readTicket(shared, view.id)
  const isOpen = !ticket || ticket.state === 'queued'
  const mayClaim = isOpen && worker.hasRoom() && (await worker.canRun(params))
  // Stored first, so that a host that dies with a claim finishes it on its return, whatever its room then.
  if (mayClaim) await core.store.commit([{ key: fleetKeys.taking, value: JSON.stringify(offered) }])
  const claim = mayClaim
    ? await swapTicket(shared, view.id, revision, { state: 'claimed', view, host })
    : ticket?.state === 'claimed' && ticket.host === host
      ? revision
      : undefined
  if (claim !== undefined) await swapTicket(shared, view.id, claim, await start(worker, offered))
  if (core.store.get(fleetKeys.taking) !== undefined) await core.store.commit([{ key: fleetKeys.taking, value: null }])
  return claim !== undefined || !(isOpen || ticket.state === 'claimed')
}

async function start({ host, start: create }: Worker, { view, params }: Job): Promise<Ticket> {
  try {
    return { state: 'started', host, session: (await create({ ...params, clientId: view.id })).id }
  } catch (error) {
    if (!(error instanceof BideError) || PASSING_FAULTS.has(error.code)) throw error
    return { state: 'failed', view, code: error.code, message: `The host ${host} could not start it: ${error.message}` }
  }
}
