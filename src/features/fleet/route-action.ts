import { BideError } from '../../actors/contract/bide-error.js'
import type { Action } from '../../actors/contract/params.js'
import type { SessionView } from '../../actors/contract/views.js'
import { unknownSession } from '../../actors/store/directory.js'
import { findSession, type Found } from './find-sessions.js'
import type { Member } from './member.js'
import { sessionView } from './nats/records.js'
import { JOB_ID, readTicket, swapTicket } from './nats/tickets.js'
import { startedSession } from './queue-job.js'

/** A merge runs the check. Past this it goes on, and `merge` joins it again. */
const MERGE_WITHIN_MS = 60 * 60_000

const WITHDRAWS = new Set<Action>(['stop', 'archive', 'remove'])

/** An action on a job that is no session yet. It can be read and withdrawn. */
async function actOnJob(member: Member, name: Action, view: SessionView): Promise<unknown> {
  if (name === 'transcript') return { rows: [], rowCount: 0 }
  if (name === 'settings') return member.core.call('settings', {})
  if (name === 'commands' || name === 'actors' || name === 'history') return []
  if (!WITHDRAWS.has(name) && !(name === 'dismiss' && view.inbox)) {
    throw new BideError('refused', `${view.name} has not started; wait for a host, or withdraw it with \`bide stop\`.`)
  }
  const shared = member.link.need()
  const { ticket, revision } = await readTicket(shared, view.id)
  const isClaimed = ticket?.state === 'claimed' || ticket?.state === 'started'
  if (isClaimed || (await swapTicket(shared, view.id, revision, { state: 'withdrawn' })) === undefined) {
    throw new BideError('refused', `A host has claimed ${view.name}; stop it once it has started there.`)
  }
  await member.shown(view.id, (copy) => !copy)
  return name === 'remove' ? { id: view.id } : { ...view, status: 'stopped', state: 'stopped', inbox: null }
}

/** Also takes the id of a job, for the session that it has become. */
export async function locate(member: Member, session: string): Promise<Found> {
  const found = findSession(member, session)
  if (found) return found
  const ticket = JOB_ID.test(session) ? (await readTicket(member.link.need(), session)).ticket : undefined
  if (ticket?.state !== 'started') throw unknownSession(session)
  return { ...(await startedSession(member, ticket)), host: ticket.host }
}

/** Does an action on a session, wherever that is. `params` names it by its id. */
export async function routeAction(member: Member, name: Action, session: Found, params: object): Promise<unknown> {
  const { id, host } = session
  if (host === member.host && !JOB_ID.test(id)) return withHost(await member.core.call(name, params as never), host)
  if (name === 'get') return session
  if (name === 'dismiss' && session.inbox?.detail === 'host_lost' && !('card' in params && params.card)) {
    await member.mirror.dismissLoss(id)
    return findSession(member, id) ?? session
  }
  if (JOB_ID.test(id)) return actOnJob(member, name, session)
  if (name === 'takeover') {
    throw new BideError('unsupported', `${session.name} is on the host ${host}; take it over in a terminal there.`)
  }
  try {
    const result = withHost(
      await member.callOn(host, name, params, name === 'merge' ? MERGE_WITHIN_MS : undefined),
      host,
    )
    if (name === 'remove') await member.shown(id, (copy) => !copy)
    await showsHere(member, viewIn(result))
    return result
  } catch (error) {
    // A session that was deleted while the bucket was lost has left no mark there.
    const isGone = error instanceof BideError && error.message === unknownSession(id).message
    if (isGone) await member.mirror.drop(id, host)
    throw error
  }
}

export async function showsHere(member: Member, view: SessionView | undefined): Promise<void> {
  if (!view) return
  await member.shown(view.id, (copy) => !!copy && copy.updatedAt >= view.updatedAt && copy.rowCount >= view.rowCount)
}

/** A result is a session, or a receipt with one, or has none. */
function viewIn(result: unknown): SessionView | undefined {
  return sessionView.safeParse(isReceipt(result) ? result.session : result).data
}

function isReceipt(result: unknown): result is { session: unknown } {
  return typeof result === 'object' && result !== null && 'session' in result
}

export function mapView(result: unknown, change: (view: SessionView) => SessionView): unknown {
  const view = viewIn(result)
  if (!view) return result
  return isReceipt(result) ? { ...result, session: change(view) } : change(view)
}

function withHost(result: unknown, host: string): unknown {
  return mapView(result, (view) => ({ ...view, host }))
}
