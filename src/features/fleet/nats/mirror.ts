import { setMaxListeners } from 'node:events'
import { messageOf } from '../../../actors/contract/bide-error.js'
import type { Row, SessionView } from '../../../actors/contract/views.js'
import type { Core } from '../../../actors/extension.js'
import { pause } from '../../../io/system-clock.js'
import { type Copies, type Copy, isWaiting, shownView } from './copies.js'
import { Pulse } from './pulse.js'
import type { Summary } from './records.js'

/** Past this many changes in hand, the bucket is left unread until some are stored. */
const MAX_IN_HAND = 512
const STORE_AGAIN_MS = 1000

export interface MirrorPorts {
  /** Why the host counts as lost. Undefined if it does not. */
  lossOf(host: string): string | undefined
  rowsOf(host: string, id: string, rows: number[]): Promise<Row[]>
  viewOf(host: string, id: string): Promise<SessionView>
  /** Called once a copy is stored, or with no view erased. */
  stored(id: string, view?: SessionView): void
  feed: {
    readonly isWatched: boolean
    changed(session: SessionView, rows: Row[]): void
    removed(id: string): void
    /** Some rows went by unseen, so every client must start from a snapshot. */
    missed(): void
  }
}

/** Keeps the copies up to date, and tells this host's clients of each change after it is stored. */
export class Mirror {
  /** Fires after each change. */
  readonly pulse: Pulse
  readonly #core: Core
  readonly #copies: Copies
  readonly #ports: MirrorPorts
  readonly #lastOf = new Map<string, Promise<void>>()
  /** The newest summary in hand of each session. */
  readonly #newest = new Map<string, Summary>()
  #inHand = 0
  readonly #closer = new AbortController()

  constructor(core: Core, copies: Copies, ports: MirrorPorts) {
    this.pulse = new Pulse(core.clock)
    this.#core = core
    this.#copies = copies
    this.#ports = ports
    setMaxListeners(0, this.#closer.signal)
  }

  hasRoom(ended: AbortSignal): Promise<void> {
    return this.pulse.until(() => this.#inHand < MAX_IN_HAND, ended)
  }

  take(host: string, summary: Summary): void {
    const { id } = summary.view
    const waiting = this.#newest.get(id)
    this.#newest.set(id, waiting ? merged(waiting, summary) : summary)
    void this.#inTurn(id, async (known) => {
      const newest = this.#newest.get(id)
      this.#newest.delete(id)
      if (newest && newest.version !== known?.version) await this.#store(host, newest, known)
    })
  }

  /** With a `host`, only if the session is known as that host's. */
  drop(id: string, host?: string): Promise<void> {
    return this.#inTurn(id, async (known) => {
      if (!known || (host !== undefined && known.host !== host)) return
      await this.#keep(id, undefined)
      this.#ports.feed.removed(id)
    })
  }

  /** Surfaces a lost host's waits, or puts them back. */
  review(host: string): void {
    for (const id of this.#copies.ids(`waiting:${host}`)) {
      void this.#inTurn(id, async (known) => {
        const loss = known && this.#lossOf(known.host, known.view, known)
        if (known && loss !== known.loss) await this.#show({ ...known, loss: loss ?? null }, [])
      })
    }
  }

  dismissLoss(id: string): Promise<void> {
    return this.#inTurn(id, async (known) => {
      if (!known?.loss) return
      const dismissed = { ...known, loss: { ...known.loss, isDismissed: true } }
      // The user is waiting, so this is not tried until there is room.
      await this.#copies.put(id, dismissed)
      this.#ports.feed.changed(shownView(dismissed), [])
    })
  }

  async close(): Promise<void> {
    this.#closer.abort()
    await Promise.all(this.#lastOf.values())
  }

  async #store(host: string, { view, isCut, version, change }: Summary, known: Copy | undefined): Promise<void> {
    const { feed, rowsOf, viewOf } = this.#ports
    const written = change && change.after === (known?.version ?? null) ? change.rows : undefined
    const [whole, rows] = await Promise.all([
      isCut ? viewOf(host, view.id).catch(() => view) : view,
      written?.length === 0 ? [] : written && feed.isWatched ? rowsOf(host, view.id, written).catch(() => {}) : null,
    ])
    // Without a version the next summary does not follow on, so rows that could not be had are made up for then.
    const next = { host, view: whole, version: rows === undefined ? null : version }
    await this.#show({ ...next, loss: this.#lossOf(host, whole, known) }, rows ?? [])
    if (!rows && known) feed.missed()
    // The host may have been lost or found while this was being stored, which `review` could not yet see.
    const stored = this.#copies.get(view.id)
    const loss = this.#lossOf(host, whole, stored)
    if (stored && loss !== stored.loss) await this.#show({ ...stored, loss }, [])
  }

  async #show(copy: Copy, rows: Row[]): Promise<void> {
    await this.#keep(copy.view.id, copy)
    this.#ports.feed.changed(shownView(copy), rows)
  }

  /** The bucket gives a change only once, so one that a full disk refused would hide its question for good. */
  async #keep(id: string, copy: Copy | undefined): Promise<void> {
    const { signal } = this.#closer
    for (;;) {
      try {
        await this.#copies.put(id, copy)
        return this.#ports.stored(id, copy && shownView(copy))
      } catch (error) {
        if (signal.aborted) throw error
        this.#core.problem(`Other hosts' sessions were out of date here (${messageOf(error)}); free some disk space.`)
        await pause(this.#core.clock, STORE_AGAIN_MS, signal)
      }
    }
  }

  #lossOf(host: string, view: SessionView, known: Copy | undefined): Copy['loss'] {
    const cause = isWaiting(view) ? this.#ports.lossOf(host) : undefined
    return cause === undefined ? null : (known?.loss ?? { at: this.#core.clock.now(), cause, isDismissed: false })
  }

  /** Sessions go side by side, so that one silent host holds up no other. */
  #inTurn(id: string, change: (known: Copy | undefined) => Promise<void>): Promise<void> {
    this.#inHand += 1
    const done = (this.#lastOf.get(id) ?? Promise.resolve())
      .then(() => (this.#closer.signal.aborted ? undefined : change(this.#copies.get(id))))
      .catch((error: unknown) => this.#core.problem(`A session of another host was not stored: ${messageOf(error)}`))
      .then(() => {
        if (this.#lastOf.get(id) === done) this.#lastOf.delete(id)
        this.#inHand -= 1
        this.pulse.fire()
      })
    this.#lastOf.set(id, done)
    return done
  }
}

function merged({ change: first, version }: Summary, later: Summary): Summary {
  const followsOn = first && later.change?.after === version
  const rows = followsOn && [...new Set([...first.rows, ...(later.change?.rows ?? [])])]
  return { ...later, change: first && rows ? { after: first.after, rows } : null }
}
