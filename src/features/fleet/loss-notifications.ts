import type { Notification } from '../../actors/contract/views.js'
import type { Core } from '../../actors/extension.js'
import type { Copies } from './nats/copies.js'

interface Witness {
  core: Core
  copies: Copies
  host: string
  liveHosts(): string[]
}

/** What tells the user that a host was lost with work in hand. Its own notifiers went down with it. */
export function lossNotifications(member: Witness, lost: string, cause: string): Notification[] {
  const { core, copies, host } = member
  const [sessionId] = copies.ids(`waiting:${lost}`, 1)
  if (sessionId === undefined) return []
  const notification = {
    id: `lost-${lost}-${core.clock.now()}`,
    sessionId,
    sessionName: `host ${lost}`,
    // A demand is withdrawn by a commit of its session, and this host makes none.
    level: 'news',
    about: 'error',
    text: `${cause} ${copies.count(`waiting:${lost}`)} of its sessions were at work or waiting.`,
  } as const
  // Hosts often share a webhook, so only the first by name uses it.
  const isFirst = member.liveHosts().every((other) => host < other)
  const origins = isFirst ? (['local', 'remote'] as const) : (['local'] as const)
  return origins.map((origin) => ({ ...notification, origin }))
}
