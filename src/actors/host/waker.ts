import type { DeadlineTimer, Due } from './deadline-timer.js'
import type { Outbox } from './outbox.js'
import type { Runtime } from './runtime.js'
import { within } from './within.js'

/** One engine that never finishes reading must not keep every deadline from firing. */
const RECOVERY_MS = 30_000

/**
 * Takes up the stored sessions after a start: what each engine wrote meanwhile is read before any deadline fires.
 * Until `wakeAll`, only the sessions that are asked for are taken up, and the rest sleep on.
 */
export class Waker {
  readonly #runtime: Runtime
  readonly #outbox: Outbox
  readonly #timer: DeadlineTimer
  /** Null once all are awake. */
  #woken: Map<string, { recovered: Promise<unknown>; isReady: boolean }> | null = new Map()
  #wakingAll: Promise<void> | undefined
  #isStopped = false

  constructor(runtime: Runtime, outbox: Outbox, timer: DeadlineTimer) {
    this.#runtime = runtime
    this.#outbox = outbox
    this.#timer = timer
    timer.start(() => this.#upcoming())
  }

  isAwake(id: string): boolean {
    return this.#woken?.has(id) ?? true
  }

  /** A session that this supervisor made has nothing to recover. */
  noteNew(id: string): void {
    this.#woken?.set(id, { recovered: Promise.resolve(), isReady: true })
  }

  /** Undefined if the session is awake already. */
  wake(id: string): Promise<unknown> | undefined {
    const known = this.#woken?.get(id)
    if (!this.#woken || known?.isReady) return undefined
    if (known) return known.recovered
    const { clock, directory } = this.#runtime
    const recovered = within(clock, RECOVERY_MS, () => this.#outbox.recover(id)).then(() => {
      entry.isReady = true
      const dueAt = this.#wakingAll || this.#isStopped ? null : directory.record(id)?.dueAt
      if (typeof dueAt === 'number') this.#timer.note(dueAt)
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
    this.#timer.stop()
  }

  async #wakeAll(): Promise<void> {
    const { directory, runners } = this.#runtime
    this.#timer.stop()
    await Promise.all([...directory.tagged('live'), ...this.#outbox.owners()].map((id) => this.wake(id)))
    this.#woken = null
    if (this.#isStopped) return
    this.#timer.start()
    runners.root.send({ type: 'recovered' })
  }

  #upcoming(): Due[] {
    const ready = [...(this.#woken ?? [])].filter(([, { isReady }]) => isReady)
    const dues = ready.flatMap(([id]) => {
      const dueAt = this.#runtime.directory.record(id)?.dueAt
      return typeof dueAt === 'number' ? [{ id, dueAt }] : []
    })
    return dues.sort((first, second) => first.dueAt - second.dueAt)
  }
}
