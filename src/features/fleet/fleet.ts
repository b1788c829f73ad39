import type { Bide, Supervisor } from '../../actors/contract/api.js'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { BideEvent } from '../../actors/contract/views.js'
import type { Core, Extension } from '../../actors/extension.js'
import { pause } from '../../io/system-clock.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { findSession } from './find-sessions.js'
import { fleetActions } from './fleet-actions.js'
import { joinFleet } from './join-fleet.js'
import { GLANCE_WITHIN_MS, Member } from './member.js'
import type { FleetOptions } from './nats/fleet-options.js'
import { MISSED_BEATS } from './nats/heartbeat.js'

const RETRY_MS = 250

/**
 * Takes an agent's message to a session on another host. It is tried until that host counts as lost, so that a restart
 * of it or of NATS costs nothing, and then refused. The owner takes a message once, however often it arrives.
 */
async function deliverElsewhere(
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
    await pause(core.clock, RETRY_MS, link.closing)
  }
}

export interface Fleet {
  /** The whole fleet, as this host sees it. */
  bide: Bide
  /** Resolves after the first try, and goes on trying if that failed. `tell` gets each change in words. */
  join(tell: (text: string) => void): Promise<void>
}

/** Opens a supervisor with one more extension, which is made after the others. */
type OpenWith<Opened> = (extend: (core: Core, others: Extension[]) => Extension) => Promise<Opened>

/** A supervisor that can join a fleet. Its `supervisor` still serves this host's own sessions alone. */
export async function openFleetHost<Opened extends { supervisor: Supervisor }>(
  open: OpenWith<Opened>,
  fleetOptions: FleetOptions,
): Promise<Opened & { fleet: Fleet }> {
  const made: Member[] = []
  const supervision = await open((core, others) => {
    const member = new Member(
      core,
      fleetOptions,
      (notification) => {
        Promise.all(others.map(async (one) => one.notify?.(notification))).catch((error: unknown) =>
          core.problem(`A lost host could not be announced: ${messageOf(error)}`),
        )
      },
      (id, view) => others.forEach((one) => one.changedElsewhere?.(id, view)),
    )
    made.push(member)
    return fleetExtension(member)
  })
  const [member] = made
  if (!member) throw new Error('The supervisor opened without its extensions.')
  const join: Fleet['join'] = (tell) => joinFleet(member, tell)
  return { ...supervision, fleet: { bide: fleetBide(member, supervision.supervisor), join } }
}

function fleetExtension(member: Member): Extension {
  const { core, host, link, publisher, roster, mirror, feed } = member
  return {
    start: () => roster.start(),
    writesFor: ({ context }) => publisher.writesFor(context.id),
    erasing: (id) => publisher.writesFor(id),
    findElsewhere: (session) => findSession(member, session),
    deliverElsewhere: (session, message) => deliverElsewhere(member, session, message),
    async close() {
      roster.close()
      // With no session to miss, a host leaves the fleet instead of being lost to it.
      if (core.store.count(['tag', 'all']) === 0) await link.shared?.hosts.delete(host).catch(() => {})
      await link.close()
      await mirror.close()
      feed.close()
    },
  }
}

function fleetBide(member: Member, local: Supervisor): Bide {
  const { host, publisher, feed, commits } = member
  local.subscribe((event: BideEvent) => {
    if (event.type === 'snapshot') return
    if (event.type === 'settings' || event.type === 'attention') return feed.announce(event)
    if (event.type === 'removed') {
      publisher.committed(event.id, [])
      feed.removed(event.id)
    } else {
      const seqs = event.rows.map(({ seq }) => seq)
      publisher.committed(event.session.id, seqs)
      feed.changed({ ...event.session, host }, event.rows)
    }
    commits.fire()
  })
  return {
    ...fleetActions(member),
    subscribe: (listener, options) => feed.subscribe(listener, options?.after),
    watchSteps: local.watchSteps,
    close: local.close,
  }
}
