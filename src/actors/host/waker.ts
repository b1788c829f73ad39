import type { Due } from './deadline-timer.js'
import type { Host } from './host.js'
import { within } from './work.js'

/** One engine that never finishes reading must not keep every deadline from firing. */
const RECOVERY_MS = 30_000

/**
 * Takes up the stored actors after a start: what each engine wrote meanwhile is read before any deadline fires.
 * Until `wakeAll`, only those that are asked for are taken up, and the rest sleep on.
 */
export class Waker {
  /** Null once all are awake. */
  #woken: Map<string, { recovered: Promise<unknown>; isReady: boolean }> | null = new Map()
  #wakingAll: Promise<void> | undefined
  #isStopped = false

  constructor(private readonly host: Host) {
    host.timer.start(() => this.#upcoming())
  }

  isAwake(id: string): boolean {
    return this.#woken?.has(id) ?? true
  }

  /** A session that this supervisor made has nothing to recover. */
  noteNew(id: string): void {
    this.#woken?.set(id, { recovered: Promise.resolve(), isReady: true })
  }

  /** Undefined if it is awake already. */
  wake(id: string): Promise<unknown> | undefined {
    const known = this.#woken?.get(id)
    if (!this.#woken || known?.isReady) return undefined
    if (known) return known.recovered
    const { clock, sessions } = this.host
    const kind = this.host.kindOf(id) ?? sessions
    const recovered = within(clock, RECOVERY_MS, () => kind.recover(id)).then(() => {
      entry.isReady = true
      const dueAt = this.#wakingAll || this.#isStopped ? null : kind.record(id)?.dueAt
      if (typeof dueAt === 'number') this.host.timer.note(dueAt)
    })
    const entry = { recovered, isReady: false }
    this.#woken.set(id, entry)
    return recovered
  }

  wakeAll(): Promise<void> {
    return (this.#wakingAll ??= this.#wakeAll())
  }

  stop(): void {
    this.#isStopped = true
    this.host.timer.stop()
  }

  async #wakeAll(): Promise<void> {
    const { directory, outbox, tree } = this.host
    this.host.timer.stop()
    await Promise.all([...directory.tagged('live'), ...outbox.owners()].map((id) => this.wake(id)))
    this.#woken = null
    if (this.#isStopped) return
    this.host.timer.start()
    tree.tell('recovered')
    this.host.searchIndex.resume()
    for (const extension of this.host.extensions) extension.awake?.()
  }

  #upcoming(): Due[] {
    const ready = [...(this.#woken ?? [])].filter(([, { isReady }]) => isReady)
    const dues = ready.flatMap(([id]) => {
      const dueAt = this.host.kindOf(id)?.record(id)?.dueAt
      return typeof dueAt === 'number' ? [{ id, dueAt }] : []
    })
    return dues.sort((first, second) => first.dueAt - second.dueAt)
  }
}
