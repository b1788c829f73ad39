import type { KV, KvEntry } from '@nats-io/kv'
import { readJson } from '../../detect/read-json.js'
import { answerQuestion } from './answer-question.js'
import type { Member } from './member.js'
import { ANY_HOST, HOST_NAME } from './nats/fleet-options.js'
import type { Shared } from './nats/link.js'
import { answerHosts } from './nats/questions.js'
import { asReleased, fleetKeys, summary, ticket } from './nats/records.js'
import { takeWork } from './nats/take-work.js'
import { JOB_ID, ticketView } from './nats/tickets.js'
import { hasRoom, obstacleTo, startHere } from './queue-job.js'
import { mapView } from './route-action.js'

/** Gives the latest entry of each key and then every change, until the connection ends. */
async function watchBucket(bucket: KV, ended: AbortSignal, take: (entry: KvEntry) => unknown): Promise<void> {
  const entries = await bucket.watch()
  if (ended.aborted) return entries.stop()
  ended.addEventListener('abort', () => entries.stop())
  for await (const entry of entries) {
    if (ended.aborted) return
    await take(entry)
  }
  if (!ended.aborted) throw new Error('the watch of a bucket ended')
}

/** Starts all that a host does while it is connected. Resolves once the first try has succeeded or failed. */
export function joinFleet(member: Member, log: (text: string) => void): Promise<void> {
  const { core, host, link, heartbeat, publisher, roster, mirror } = member
  const follow = (bucket: 'sessions' | 'tickets', take: typeof takeSummary) => (shared: Shared) =>
    watchBucket(shared[bucket], shared.ended, (entry) => {
      take(member, entry)
      return mirror.hasRoom(shared.ended)
    })
  return link.open({
    log,
    async enter(shared) {
      await heartbeat.claim(shared)
      const former = await heartbeat.formerName(shared)
      if (former !== undefined) await publisher.retract(shared, former)
      await core.store.commit([{ key: fleetKeys.name, value: host }])
    },
    duties: [
      (shared) =>
        answerHosts(shared, host, (question) =>
          answerQuestion(member, question).then((answer) => mapView(answer, asReleased)),
        ),
      (shared) => heartbeat.keep(shared),
      (shared) => publisher.drain(shared),
      (shared) => publisher.reconcile(shared),
      (shared) => watchBucket(shared.hosts, shared.ended, (entry) => roster.hear(entry)),
      follow('sessions', takeSummary),
      follow('tickets', takeTicket),
      (shared) =>
        takeWork(shared, {
          core,
          host,
          pulse: member.commits,
          hasRoom: () => hasRoom(member),
          canRun: async (params) => (await obstacleTo(member, params)) === null,
          start: (params) => startHere(member, params),
        }),
    ],
  })
}

function takeSummary({ core, host: own, mirror, roster }: Member, entry: KvEntry): void {
  const [host = '', id = ''] = entry.key.split('.')
  if (!HOST_NAME.test(host) || !/^\w{1,100}$/.test(id)) return
  if (entry.operation !== 'PUT') return void mirror.drop(id, host)
  if (host === own || core.context(id)) return
  const read = readJson(summary, entry.string())
  if (read?.view.id !== id) {
    return core.problem(`A session of the host ${host} cannot be read; run one version of Bide on all hosts.`)
  }
  roster.expect(host, entry.created.getTime())
  mirror.take(host, read)
}

function takeTicket({ mirror }: Member, entry: KvEntry): void {
  if (!JOB_ID.test(entry.key)) return
  const view = ticketView(readJson(ticket, entry.string()))
  if (view?.id !== entry.key) return void mirror.drop(entry.key)
  mirror.take(view.host ?? ANY_HOST, { view, isCut: false, version: view.state, change: null })
}
