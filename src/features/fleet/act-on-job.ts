import { BideError } from '../../actors/contract/bide-error.js'
import type { Action } from '../../actors/contract/params.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Member } from './member.js'
import { readTicket, swapTicket } from './nats/tickets.js'

const WITHDRAWS = new Set<Action>(['stop', 'archive', 'remove'])

/** An action on a job that is no session yet. It can be read and withdrawn. */
export async function actOnJob(member: Member, name: Action, view: SessionView): Promise<unknown> {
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
