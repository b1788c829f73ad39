import { setTimeout as delay } from 'node:timers/promises'
import { BideError } from '../actors/contract/bide-error.js'
import type { Peer } from '../ui-bridge/server/bridge-options.js'
import { isAlive } from './find-daemon.js'

const LOOK_EVERY_MS = 50

interface TenancyOptions {
  /** Ends a session's processes, and never rejects. */
  suspend(id: string): Promise<void>
  /** Called when the last client has left. */
  onEmpty(): void
}

/** Who is using a daemon, and which sessions must not outlive them. */
export class Tenancy {
  readonly #options: TenancyOptions
  /** Each client, with the leases that it is still taking. */
  readonly #tenants = new Map<Peer, Promise<unknown>[]>()
  readonly #leases = new Map<string, Peer>()
  readonly #pids = new WeakMap<Peer, number>()
  readonly #leaving = new WeakMap<Peer, Promise<void>>()

  constructor(options: TenancyOptions) {
    this.#options = options
  }

  enter(peer: Peer): void {
    this.#tenants.set(peer, [])
    if (peer.gone.aborted) void this.#lose(peer)
    else peer.gone.addEventListener('abort', () => void this.#lose(peer))
  }

  isLeased(id: string): boolean {
    return this.#leases.has(id)
  }

  /** Leases the session that `finding` gives, also if the client goes while it is being made. */
  lease<Session extends { id: string; name: string }>(
    peer: Peer,
    finding: Promise<Session>,
    pid?: number,
  ): Promise<Session> {
    if (pid !== undefined) this.#pids.set(peer, pid)
    const leasing = finding.then(async (session) => {
      const holder = this.#leases.get(session.id)
      const isBack = holder && pid !== undefined && this.#pids.get(holder) === pid && !this.#leaving.has(holder)
      if (isBack) this.#leases.delete(session.id)
      else if (holder?.gone.aborted && !isAlive(this.#pids.get(holder))) await this.leave(holder)
      else if (holder && holder !== peer) await this.#leaving.get(holder)
      if ((this.#leases.get(session.id) ?? peer) !== peer) {
        const cure = 'let that one end, or use `bide send`'
        throw new BideError('refused', `Another \`bide run\` is following ${session.name}; ${cure}.`)
      }
      this.#leases.set(session.id, peer)
      return session
    })
    this.#tenants.get(peer)?.push(leasing)
    return leasing
  }

  /** Resolves once the processes of the client's sessions are gone. */
  leave(peer: Peer): Promise<void> {
    const leaving = this.#leaving.get(peer) ?? this.#release(peer)
    this.#leaving.set(peer, leaving)
    return leaving
  }

  /** A client gives up its connection to a daemon that stalls, so only the end of its process proves that it has gone. */
  async #lose(peer: Peer): Promise<void> {
    const mayReturn = (): boolean => [...this.#leases.values()].includes(peer) && isAlive(this.#pids.get(peer))
    while (mayReturn()) await delay(LOOK_EVERY_MS)
    await this.leave(peer)
  }

  async #release(peer: Peer): Promise<void> {
    await Promise.allSettled(this.#tenants.get(peer) ?? [])
    const ids = [...this.#leases].flatMap(([id, holder]) => (holder === peer ? [id] : []))
    await Promise.all(ids.map(this.#options.suspend))
    for (const id of ids) this.#leases.delete(id)
    this.#tenants.delete(peer)
    if (this.#tenants.size === 0) this.#options.onEmpty()
  }
}
