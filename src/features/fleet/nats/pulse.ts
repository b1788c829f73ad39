import type { Clock } from '../../../actors/contract/ports.js'

/** Lets loops sleep until something has changed. */
export class Pulse {
  readonly #clock: Clock
  readonly #sleepers = new Set<() => void>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  fire(): void {
    for (const check of this.#sleepers) check()
  }

  /** Resolves once `isMet`, which is asked at each `fire`, or when the time is up or `ended` aborts. */
  until(isMet: () => boolean, ended: AbortSignal, withinMs?: number): Promise<void> {
    if (ended.aborted || isMet()) return Promise.resolve()
    return new Promise((resolve) => {
      const finish = (): void => {
        this.#sleepers.delete(check)
        ended.removeEventListener('abort', finish)
        cancel?.()
        resolve()
      }
      const check = (): void => void (isMet() && finish())
      const cancel = withinMs === undefined ? undefined : this.#clock.at(this.#clock.now() + withinMs, finish)
      this.#sleepers.add(check)
      ended.addEventListener('abort', finish)
    })
  }
}
