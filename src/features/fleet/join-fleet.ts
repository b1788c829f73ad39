import type { KV, KvEntry } from '@nats-io/kv'
import { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import { type Action, MAX_MESSAGE_CHARS, params } from '../../actors/contract/params.js'
import type { Row } from '../../actors/contract/views.js'
import { unknownSession } from '../../actors/store/directory.js'
import { readJson } from '../../detect/read-json.js'
import type { Member } from './member.js'
import { ANY_HOST, HOST_NAME } from './nats/fleet-options.js'
import type { Shared } from './nats/link.js'
import { withoutSecrets } from './nats/publisher.js'
import { answerHosts, type Question } from './nats/questions.js'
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

const MAX_ROWS_ASKED = 1000

const id = z.string().regex(/^[^\0]{1,200}$/u)
const rowsAsked = z.object({ id, seqs: z.array(z.int().min(1)).max(MAX_ROWS_ASKED) })
const delivery = z.object({
  to: id,
  message: z.object({
    type: z.literal('agent.message'),
    id,
    text: z.string().max(20 * MAX_MESSAGE_CHARS),
    senderId: id,
    sender: id,
    release: z.boolean().optional(),
  }),
})
const named = z.union([z.object({ session: z.string() }), z.object({ owner: z.string() })])

const isAction = (name: string): name is Action => Object.hasOwn(params, name)

/** What another host may ask of this one. The daemon's own settings, and a terminal on it, are not among that. */
async function answerQuestion(member: Member, { method, params: given }: Question): Promise<unknown> {
  const { core } = member
  switch (method) {
    case 'ping':
      return null
    case 'view': {
      const asked = read(z.object({ id }), given)
      const view = core.view(asked.id)
      if (!view) throw unknownSession(asked.id)
      return withoutSecrets(view)
    }
    case 'rows':
      return rowsOf(member, read(rowsAsked, given))
    case 'deliver': {
      const { to, message } = read(delivery, given)
      await core.dispatch(to, message)
      return null
    }
    case 'offer':
      return { obstacle: await obstacleTo(member, read(params.create, given)), hasRoom: hasRoom(member) }
    case 'create':
      return startHere(member, read(params.create, given))
    case 'batch':
      return core.call('batch', { ...read(params.batch, given), env: undefined })
  }
  const isAboutSession = named.safeParse(given).success || method === 'commands' || method === 'stopCommand'
  // Every action checks its own argument.
  if (isAction(method) && isAboutSession && method !== 'takeover') return core.call(method, given as never)
  throw new BideError('unsupported', `The host ${member.host} does not serve ${method} to other hosts; do it there.`)
}

async function rowsOf({ core }: Member, { id: session, seqs }: z.infer<typeof rowsAsked>): Promise<Row[]> {
  const inOrder = seqs.toSorted((first, second) => first - second)
  const pages = await Promise.all(inOrder.map((seq) => core.call('transcript', { session, after: seq - 1, limit: 1 })))
  return pages.flatMap(({ rows }) => rows)
}

function read<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { data, error } = schema.safeParse(given)
  if (!error) return data
  const why = z.prettifyError(error).slice(0, 300)
  throw new BideError('invalid_argument', `A host's question is wrong (${why}); run one version of Bide on all hosts.`)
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
