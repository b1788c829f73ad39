import type { Clock } from '../actors/contract/ports.js'

/** A clock that moves only when it is told to. */
export class ManualClock implements Clock {
  #now: number
  #sleptMs = 0
  readonly #timers = new Set<{ dueAt: number; callback: () => unknown }>()

  constructor(now: number = Date.UTC(2030, 0, 1)) {
    this.#now = now
  }

  now(): number {
    return this.#now
  }

  sleptMs(): number {
    return this.#sleptMs
  }

  at(dueAt: number, callback: () => unknown): () => void {
    const timer = { dueAt, callback }
    this.#timers.add(timer)
    return () => void this.#timers.delete(timer)
  }

  /** Lets time pass. Each timer fires at its own instant, and the supervisor settles before the next one. */
  async advance(ms: number): Promise<void> {
    const until = this.#now + ms
    for (;;) {
      let next: { dueAt: number; callback: () => unknown } | undefined
      for (const timer of this.#timers)
        if (timer.dueAt <= until && timer.dueAt < (next?.dueAt ?? Infinity)) next = timer
      if (!next) break
      this.#timers.delete(next)
      this.#now = Math.max(this.#now, next.dueAt)
      await next.callback()
    }
    this.#now = Math.max(this.#now, until)
  }

  /** The machine sleeps: the time passes at a stroke, and then what is overdue fires. */
  sleep(ms: number): Promise<void> {
    this.#now += ms
    this.#sleptMs += ms
    return this.advance(0)
  }
}
