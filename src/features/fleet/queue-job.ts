import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { BideError, type ErrorCode, messageOf } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import { parseSettings } from '../../actors/contract/settings.js'
import { AT_WORK, type SessionView } from '../../actors/contract/views.js'
import { digestOf } from '../../io/digest.js'
import { findProgram, isFolder } from '../../io/files.js'
import { pause } from '../../io/system-clock.js'
import { findSession } from './find-sessions.js'
import { GLANCE_WITHIN_MS, type Member } from './member.js'
import { MAX_QUEUED_JOBS, type Shared, WORK } from './nats/link.js'
import type { Ticket } from './nats/records.js'
import { type Job, jobView, readTicket, swapTicket, ticketView } from './nats/tickets.js'

type Needs = Pick<Params<'create'>, 'engine' | 'command' | 'cwd'>

export function hasRoom({ core, options }: Member): boolean {
  // This is asked after every commit, so it reads no further than it must.
  const atWork = AT_WORK.flatMap((status) => [
    ...core.store.scan({ prefix: ['tag', `status:${status}`], limit: options.room }),
  ])
  return atWork.length < options.room
}

/** Why this host could not run the work, however long it waited. Null if it could. */
export async function obstacleTo({ core, options }: Member, { engine, command, cwd }: Needs): Promise<string | null> {
  if (options.room === 0) return 'takes no queued work'
  if (cwd !== undefined && !isFolder(cwd)) return `has no folder ${cwd}`
  const wanted = engine ?? core.settings().defaultEngine
  const engines = (await core.call('engines', {})).filter(({ name }) => wanted === null || name === wanted)
  const program = command?.[0]
  if (program !== undefined && engines.length > 0) {
    return findProgram(program, { PATH: process.env['PATH'] ?? '' }, cwd) ? null : `has no program ${program}`
  }
  return engines.some(({ installed }) => installed) ? null : `has no ${wanted ?? 'coding agent'}`
}

/** Starts work that came over NATS, with this daemon's own environment. */
export async function startHere(member: Member, { env, on, ...params }: Params<'create'>): Promise<SessionView> {
  // Its lead, or one that it comes after, may have been made a moment ago, on another host.
  for (const id of [params.reportsTo ?? [], params.after ?? []].flat())
    if (!member.core.context(id)) await member.shown(id, Boolean)
  return member.core.call('create', params)
}

/** How long `create` waits for a host that said it had room, before it answers with the queued job. */
const CLAIM_WITHIN_MS = 10_000
const LOOK_EVERY_MS = 50

const offer = z.object({ obstacle: z.string().nullable(), hasRoom: z.boolean() })

/** Puts work on the queue. It gives the session if a host has room now, and else the job that waits. */
export async function queueJob(member: Member, params: Job['params']): Promise<SessionView> {
  const shared = member.link.need()
  parseSettings(params.settings ?? {})
  const id = `q-${digestOf(params.clientId ?? randomUUID()).slice(0, 16)}`
  try {
    const isNew = (await readTicket(shared, id)).ticket === undefined
    const isExpected = isNew && (await someoneHasRoom(member, params))
    if (isNew) await publish(shared, { view: jobView(id, params, member.core.clock.now()), params })
    return await outcomeOf(member, shared, id, isExpected ? CLAIM_WITHIN_MS : 0)
  } catch (error) {
    if (error instanceof BideError) throw error
    const cause = `NATS did not confirm the job ${id} (${messageOf(error)}), so it may or may not be queued`
    throw new BideError('unreachable', `${cause}; look for it in \`bide ls\` before you try again.`)
  }
}

/** Work that no host could ever run is refused, or a mistyped folder would wait for ever. */
async function someoneHasRoom(member: Member, { engine, command, cwd }: Params<'create'>): Promise<boolean> {
  const needs = { engine, command, cwd }
  const ask = async (host: string): Promise<z.infer<typeof offer>> =>
    member
      .ask(host, 'offer', needs, GLANCE_WITHIN_MS)
      .then(offer.parse, () => ({ obstacle: 'is away', hasRoom: false }))
  const offers = await Promise.all([
    obstacleTo(member, needs).then((obstacle) => ({ host: member.host, obstacle, hasRoom: hasRoom(member) })),
    ...member.liveHosts().map(async (host) => ({ host, ...(await ask(host)) })),
  ])
  const able = offers.filter(({ obstacle }) => obstacle === null)
  if (able.length > 0) return able.some((one) => one.hasRoom)
  const why = offers.map(({ host, obstacle }) => `${host} ${obstacle}`).join(', ')
  throw new BideError('refused', `No host can run this (${why}); correct --cwd or --engine, or add a host that can.`)
}

async function publish(shared: Shared, job: Job): Promise<void> {
  const { id } = job.view
  const text = JSON.stringify(job)
  if (Buffer.byteLength(text) > shared.maxMessageBytes) {
    const cause = `A queued job may have ${shared.maxMessageBytes} bytes on this NATS server`
    throw new BideError('too_large', `${cause}; shorten the prompt, or name a host with --on.`)
  }
  await shared.jetstream.publish(WORK.subject, text, { msgID: id }).catch((error: unknown) => {
    if (!/maximum messages/.test(messageOf(error))) throw error
    throw new BideError('limit_reached', `${MAX_QUEUED_JOBS} jobs are queued already; wait, or add a host.`)
  })
  // A host that is quicker has made the ticket itself.
  await swapTicket(shared, id, 0, { state: 'queued', view: job.view })
}

async function outcomeOf(member: Member, shared: Shared, id: string, withinMs: number): Promise<SessionView> {
  const { clock } = member.core
  const giveUpAt = clock.now() + withinMs
  for (;;) {
    const { ticket, revision } = await readTicket(shared, id)
    if (ticket?.state === 'started') return startedSession(member, ticket)
    if (ticket?.state === 'failed') {
      // The caller is told, so it need not stand in the inbox too.
      await swapTicket(shared, id, revision, { state: 'withdrawn' })
      throw new BideError(ticket.code as ErrorCode, ticket.message)
    }
    const view = ticketView(ticket)
    if (!view) throw new BideError('refused', `The job ${id} was withdrawn; queue it again with a new clientId.`)
    if (clock.now() >= giveUpAt) return member.shown(id, Boolean).then(() => view)
    await pause(clock, LOOK_EVERY_MS, shared.ended)
  }
}

export async function startedSession(
  member: Member,
  { host, session }: Extract<Ticket, { state: 'started' }>,
): Promise<SessionView> {
  if (host !== member.host) await member.shown(session, Boolean)
  return findSession(member, session) ?? { ...(await member.callOn(host, 'get', { session })), host }
}
