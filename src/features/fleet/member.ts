import { z } from 'zod'
import type { Results } from '../../actors/contract/api.js'
import type { Action } from '../../actors/contract/params.js'
import type { Notification, Row, SessionView } from '../../actors/contract/views.js'
import type { Core } from '../../actors/extension.js'
import { listFleet } from './find-sessions.js'
import { FleetFeed } from './fleet-feed.js'
import { Copies } from './nats/copies.js'
import type { FleetOptions } from './nats/fleet-options.js'
import { Heartbeat } from './nats/heartbeat.js'
import { Link } from './nats/link.js'
import { Mirror, type MirrorPorts } from './nats/mirror.js'
import { Publisher } from './nats/publisher.js'
import { Pulse } from './nats/pulse.js'
import { askHost } from './nats/questions.js'
import { sessionView } from './nats/records.js'
import { Roster } from './nats/roster.js'

interface Witness {
  core: Core
  copies: Copies
  host: string
  liveHosts(): string[]
}

/** What tells the user that a host was lost with work in hand. Its own notifiers went down with it. */
function lossNotifications(member: Witness, lost: string, cause: string): Notification[] {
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

/** Stop answers once the processes are gone, which can take two grace periods. */
const ACTION_WITHIN_MS = 30_000
/** For what is asked in the background, or of every host. */
export const GLANCE_WITHIN_MS = 5000
/** How long an answer waits for the copy to show it. */
const SHOWN_WITHIN_MS = 3000

const rows = z.array(z.custom<Row>((row) => typeof row === 'object' && row !== null && 'seq' in row))

/** This host as a member of its fleet: the parts, and the few things that all of them need. */
export class Member {
  readonly core: Core
  readonly options: FleetOptions
  readonly host: string
  readonly link: Link
  readonly heartbeat: Heartbeat
  readonly publisher: Publisher
  readonly copies: Copies
  readonly roster: Roster
  readonly mirror: Mirror
  readonly feed: FleetFeed
  /** Fires after each commit of this host. */
  readonly commits: Pulse

  constructor(
    core: Core,
    options: FleetOptions,
    notify: (notification: Notification) => void,
    stored: MirrorPorts['stored'],
  ) {
    const { host } = options
    this.core = core
    this.options = options
    this.host = host
    this.link = new Link(options, core.clock)
    this.heartbeat = new Heartbeat(core, host)
    this.publisher = new Publisher(core, host)
    this.copies = new Copies(core.store)
    this.commits = new Pulse(core.clock)
    this.feed = new FleetFeed(core.clock, () => listFleet(this, {}))
    this.roster = new Roster(core, {
      host,
      everyMs: this.heartbeat.everyMs,
      hasSessions: (name) => this.copies.ids(`host:${name}`, 1).length > 0,
      onChange: (name) => this.mirror.review(name),
      onLost: (name) => lossNotifications(this, name, this.#causeOfLoss(name)).forEach(notify),
    })
    this.mirror = new Mirror(core, this.copies, {
      feed: this.feed,
      stored,
      lossOf: (name) => (this.roster.isLost(name) ? this.#causeOfLoss(name) : undefined),
      rowsOf: async (name, id, seqs) => rows.parse(await this.ask(name, 'rows', { id, seqs }, GLANCE_WITHIN_MS)),
      viewOf: async (name, id) => sessionView.parse(await this.ask(name, 'view', { id }, GLANCE_WITHIN_MS)),
    })
  }

  async ask(host: string, method: string, params: unknown, withinMs = ACTION_WITHIN_MS): Promise<unknown> {
    return askHost(this.link.need(), host, { method, params }, withinMs)
  }

  /** The other host is this same program and checks the argument, so its result has the declared shape. */
  callOn<Name extends Action>(host: string, name: Name, params: object, withinMs?: number): Promise<Results[Name]> {
    return this.ask(host, name, params, withinMs) as Promise<Results[Name]>
  }

  liveHosts(): string[] {
    return this.roster.hosts().flatMap(({ name, lost }) => (lost ? [] : name))
  }

  /** Waits a little for the copy of a session, so that what a client has just done shows in its next list. */
  shown(id: string, isThere: (view: SessionView | undefined) => boolean): Promise<void> {
    return this.mirror.pulse.until(() => isThere(this.copies.get(id)?.view), this.link.closing, SHOWN_WITHIN_MS)
  }

  #causeOfLoss(host: string): string {
    return this.link.shared
      ? `The host ${host} has fallen silent: its daemon, its machine or its network is down.`
      : `The host ${host} is out of sight, because this host is cut off from NATS.`
  }
}
