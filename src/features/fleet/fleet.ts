import type { Bide, Supervisor } from '../../actors/contract/api.js'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { BideEvent } from '../../actors/contract/views.js'
import type { Extension } from '../../actors/extension.js'
import type { Supervision } from '../../actors/host/supervise.js'
import { defaultExtensions, type InternalOptions, openSupervisor } from '../../supervisor.js'
import { deliverElsewhere } from './deliver-elsewhere.js'
import { findSession } from './find-session.js'
import { fleetActions } from './fleet-actions.js'
import { joinFleet } from './join-fleet.js'
import { Member } from './member.js'
import type { FleetOptions } from './nats/fleet-options.js'

export interface Fleet {
  /** The whole fleet, as this host sees it. */
  bide: Bide
  /** Resolves after the first try, and goes on trying if that failed. `tell` gets each change in words. */
  join(tell: (text: string) => void): Promise<void>
}

/** A supervisor that can join a fleet. Its `supervisor` still serves this host's own sessions alone. */
export async function openFleetHost(
  options: InternalOptions,
  fleetOptions: FleetOptions,
): Promise<Supervision & { fleet: Fleet }> {
  const made: Member[] = []
  const supervision = await openSupervisor({
    ...options,
    extensions(core) {
      const others = (options.extensions ?? defaultExtensions)(core)
      const member = new Member(core, fleetOptions, (notification) => {
        Promise.all(others.map(async (one) => one.notify?.(notification))).catch((error: unknown) =>
          core.problem(`A lost host could not be announced: ${messageOf(error)}`),
        )
      })
      made.push(member)
      return [...others, fleetExtension(member)]
    },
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
    writesFor: (id) => publisher.writesFor(id),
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
