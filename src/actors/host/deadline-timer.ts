import type { Host } from './host.js'

/** Deadlines of one instant fire this many at a time, so that the bridge keeps answering. */
const MAX_FIRING = 100

export interface Due {
  id: string
  dueAt: number
}

/** The one timer. It serves the earliest entry of the deadline index, and nothing polls. */
export class DeadlineTimer {
  readonly #firing = new Set<string>()
  #upcoming: (() => Iterable<Due>) | undefined
  #armed: { dueAt: number; cancel: () => void } | undefined
  #isLooking = false

  constructor(
    private readonly host: Host,
    private readonly fire: (due: Due) => Promise<void>,
  ) {}

  /** `upcoming` lists the deadlines to serve, soonest first. By default that is the whole index. */
  start(upcoming: () => Iterable<Due> = () => this.#indexed()): void {
    this.#upcoming = upcoming
    this.#lookSoon()
  }

  stop(): void {
    this.#upcoming = undefined
    this.#arm(undefined)
  }

  /** An actor was committed with this as its next deadline. */
  note(dueAt: number): void {
    if (!this.#upcoming || dueAt >= (this.#armed?.dueAt ?? Infinity)) return
    if (dueAt <= this.host.clock.now()) this.#lookSoon()
    else this.#arm(dueAt)
  }

  *#indexed(): Iterable<Due> {
    for (const { key } of this.host.ledger.store.scan({ prefix: ['due'] }))
      yield { dueAt: Number(key[1]), id: String(key[2]) }
  }

  #arm(dueAt: number | undefined): void {
    if (dueAt === this.#armed?.dueAt) return
    this.#armed?.cancel()
    const ring = (): void => {
      this.#armed = undefined
      this.#lookSoon()
    }
    this.#armed = dueAt === undefined ? undefined : { dueAt, cancel: this.host.clock.at(dueAt, ring) }
  }

  #lookSoon(): void {
    if (this.#isLooking) return
    this.#isLooking = true
    void this.host.work.track(Promise.resolve().then(() => this.#look()))
  }

  #look(): void {
    this.#isLooking = false
    const now = this.host.clock.now()
    const passed: Due[] = []
    let nextAt: number | undefined
    for (const due of this.#upcoming?.() ?? []) {
      if (due.dueAt > now) nextAt = due.dueAt
      if (due.dueAt > now || this.#firing.size >= MAX_FIRING) break
      if (this.#firing.has(due.id)) continue
      this.#firing.add(due.id)
      passed.push(due)
    }
    this.#arm(nextAt)
    for (const due of passed) {
      void this.fire(due).then(() => {
        this.#firing.delete(due.id)
        this.#lookSoon()
      })
    }
  }
}
