import type { KvEntry } from '@nats-io/kv'
import { z } from 'zod'
import type { Core } from '../../../actors/extension.js'
import { readJson } from '../../../detect/read-json.js'
import { HOST_NAME } from './fleet-options.js'
import { MISSED_BEATS } from './heartbeat.js'
import { beat, fleetKeys } from './records.js'

const stored = z.object({ lost: z.boolean(), seenAt: z.number(), everyMs: z.number() })

interface Peer extends z.infer<typeof stored> {
  silentMs: number
  revision?: number
  /** It has taken its name out of the bucket, and is forgotten with its last session. */
  hasLeft?: boolean
}

interface RosterOptions {
  host: string
  everyMs: number
  hasSessions(host: string): boolean
  /** The host was lost, or has come back. */
  onChange(host: string): void
  /** Called once for each loss, whatever restarts follow. */
  onLost(host: string): void
}

/**
 * The other hosts, and which of them are lost. Silence is counted in this host's own ticks, so neither a wrong clock
 * nor a sleep of this machine makes another look lost.
 */
export class Roster {
  readonly #core: Core
  readonly #options: RosterOptions
  readonly #peers = new Map<string, Peer>()
  #cancelTick = (): void => {}

  constructor(core: Core, options: RosterOptions) {
    this.#core = core
    this.#options = options
  }

  start(): void {
    for (const { key, value } of this.#core.store.scan({ prefix: fleetKeys.host() })) {
      const peer = readJson(stored, value)
      if (peer && key.at(-1) !== this.#options.host) this.#peers.set(String(key.at(-1)), { ...peer, silentMs: 0 })
    }
    // The last daemon may have died between noting a change and marking the sessions.
    for (const name of this.#peers.keys()) this.#options.onChange(name)
    this.#arm()
  }

  close(): void {
    this.#cancelTick()
  }

  hosts(): { name: string; lost: boolean; seenAt: number }[] {
    return Array.from(this.#peers, ([name, { lost, seenAt }]) => ({ name, lost, seenAt }))
  }

  isLost(name: string): boolean {
    return this.#peers.get(name)?.lost ?? false
  }

  /** A host whose session is known must be missed, also if no beat of it was ever heard. */
  expect(name: string, seenAt: number): Peer {
    const known = this.#peers.get(name)
    if (known) return known
    const peer = { lost: false, seenAt, everyMs: this.#options.everyMs, silentMs: 0 }
    this.#peers.set(name, peer)
    this.#save(name)
    return peer
  }

  hear(entry: KvEntry): void {
    const { key: name, revision } = entry
    if (name === this.#options.host || !HOST_NAME.test(name)) return
    if (entry.operation !== 'PUT') {
      const leaving = this.#peers.get(name)
      if (leaving) leaving.hasLeft = true
      return this.#forgetIfGone(name)
    }
    const peer = this.expect(name, entry.created.getTime())
    // The first entry that is read may be of any age. Only a later one is a sign of life.
    const isAlive = peer.revision !== undefined && peer.revision !== revision
    peer.revision = revision
    peer.hasLeft = false
    peer.seenAt = entry.created.getTime()
    peer.everyMs = readJson(beat, entry.string())?.everyMs ?? peer.everyMs
    if (!isAlive) return
    peer.silentMs = 0
    this.#setLost(name, peer, false)
  }

  #arm(): void {
    const { clock } = this.#core
    const { everyMs } = this.#options
    this.#cancelTick = clock.at(clock.now() + everyMs, () => {
      for (const [name, peer] of this.#peers) {
        if (peer.silentMs >= MISSED_BEATS * peer.everyMs) this.#setLost(name, peer, true)
        peer.silentMs += everyMs
        this.#forgetIfGone(name)
      }
      this.#arm()
    })
  }

  #forgetIfGone(name: string): void {
    if (!this.#peers.get(name)?.hasLeft || this.#options.hasSessions(name)) return
    this.#peers.delete(name)
    this.#save(name)
  }

  #setLost(name: string, peer: Peer, lost: boolean): void {
    if (peer.lost === lost) return
    peer.lost = lost
    this.#save(name)
    this.#options.onChange(name)
    if (lost) this.#options.onLost(name)
  }

  #save(name: string): void {
    const peer = this.#peers.get(name)
    const value = peer ? JSON.stringify(stored.parse(peer)) : null
    // If this is not stored, the next daemon finds it out again.
    this.#core.store.commit([{ key: fleetKeys.host(name), value }]).catch(() => {})
  }
}
