import { BideError } from '../actors/contract/bide-error.js'
import type { Peer } from '../ui-bridge/server/bridge-options.js'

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
  readonly #leaving = new WeakMap<Peer, Promise<void>>()

  constructor(options: TenancyOptions) {
    this.#options = options
  }

  enter(peer: Peer): void {
    this.#tenants.set(peer, [])
    if (peer.gone.aborted) void this.leave(peer)
    else peer.gone.addEventListener('abort', () => void this.leave(peer))
  }

  isLeased(id: string): boolean {
    return this.#leases.has(id)
  }

  /** Leases the session that `finding` gives, also if the client goes while it is being made. */
  lease<Session extends { id: string; name: string }>(peer: Peer, finding: Promise<Session>): Promise<Session> {
    const leasing = finding.then(async (session) => {
      const holder = this.#leases.get(session.id)
      if (holder && holder !== peer) await this.#leaving.get(holder)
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

  async #release(peer: Peer): Promise<void> {
    await Promise.allSettled(this.#tenants.get(peer) ?? [])
    const ids = [...this.#leases].flatMap(([id, holder]) => (holder === peer ? [id] : []))
    await Promise.all(ids.map(this.#options.suspend))
    for (const id of ids) this.#leases.delete(id)
    this.#tenants.delete(peer)
    if (this.#tenants.size === 0) this.#options.onEmpty()
  }
}
