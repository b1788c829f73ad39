import { BideError } from '../../actors/contract/bide-error.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { findSession } from './find-session.js'
import { GLANCE_WITHIN_MS, type Member } from './member.js'
import { MISSED_BEATS } from './nats/heartbeat.js'
import { sleep } from './nats/pulse.js'

const RETRY_MS = 250

/**
 * Takes an agent's message to a session on another host. It is tried until that host counts as lost, so that a restart
 * of it or of NATS costs nothing, and then refused. The owner takes a message once, however often it arrives.
 */
export async function deliverElsewhere(
  member: Member,
  session: string,
  given: Extract<SessionEvent, { type: 'agent.message' }>,
): Promise<boolean> {
  const { core, link, roster, heartbeat } = member
  const found = findSession(member, session)
  if (!found) return false
  if (found.id === given.senderId) throw new BideError('refused', `${session} is your own session. To pause, use wait.`)
  if (found.host === member.host) return core.dispatch(found.id, given).then(() => true)
  if (!roster.hosts().some(({ name }) => name === found.host)) {
    throw new BideError('refused', `${session} is queued, and no host has started it yet; send this later.`)
  }
  // A name is unique only on its own host, and the reader must be able to answer.
  const message = { ...given, sender: `${given.sender}@${member.host}` }
  // For a host that still beats but cannot be asked.
  const giveUpAt = core.clock.now() + 2 * MISSED_BEATS * heartbeat.everyMs
  for (;;) {
    try {
      await member.ask(found.host, 'deliver', { to: found.id, message }, GLANCE_WITHIN_MS)
      return true
    } catch (error) {
      const mayPass = error instanceof BideError && error.code === 'unreachable' && !link.closing.aborted
      if (!mayPass || roster.isLost(found.host) || core.clock.now() >= giveUpAt) throw error
    }
    await sleep(core.clock, RETRY_MS, link.closing)
  }
}
