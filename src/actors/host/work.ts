import type { Clock } from '../contract/ports.js'

export interface Deferred {
  promise: Promise<void>
  resolve: () => void
}

/** Node 20 has no `Promise.withResolvers`. */
export function deferred(): Deferred {
  let resolve = (): void => {}
  const promise = new Promise<void>((settle) => (resolve = settle))
  return { promise, resolve }
}

/** What `ask` gives within `ms`. Undefined if it is slower, or throws. */
export async function within<Result>(
  clock: Clock,
  ms: number,
  ask: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const controller = new AbortController()
  let cancel = (): void => {}
  const timeUp = new Promise<undefined>((resolve) => {
    cancel = clock.at(clock.now() + ms, () => {
      resolve(undefined)
      controller.abort()
    })
  })
  try {
    return await Promise.race([ask(controller.signal), timeUp])
  } catch {
    return undefined
  } finally {
    cancel()
  }
}

/** One piece of work hands over to the next through a few promise callbacks, during which the count is zero. */
const HAND_OVER_HOPS = 25

/** Counts the work in progress, so that a test or a simulation can wait until there is none. */
export class Work {
  #count = 0
  #started = 0
  #settling: Promise<void> | undefined
  #idle: Deferred | undefined

  track<Result>(work: Promise<Result>): Promise<Result> {
    this.#count += 1
    this.#started += 1
    const done = (): void => {
      this.#count -= 1
      if (this.#count > 0) return
      this.#idle?.resolve()
      this.#idle = undefined
    }
    work.then(done, done)
    return work
  }

  /** One promise serves all callers, so that timers which ask on a busy machine pile nothing up. */
  settled(): Promise<void> {
    return (this.#settling ??= this.#settle())
  }

  /** A clock whose callbacks hand back the work that they caused, so that a manual one can wait before it moves on. */
  settling(clock: Clock): Clock {
    return {
      now: () => clock.now(),
      sleptMs: () => clock.sleptMs?.() ?? 0,
      at: (dueAt, callback) =>
        clock.at(dueAt, () => {
          callback()
          return this.settled()
        }),
    }
  }

  async #settle(): Promise<void> {
    let started: number
    do {
      if (this.#count > 0) await (this.#idle ??= deferred()).promise
      started = this.#started
      for (let hop = 0; hop < HAND_OVER_HOPS; hop += 1) await undefined
    } while (this.#count > 0 || started !== this.#started)
    this.#settling = undefined
  }
}
