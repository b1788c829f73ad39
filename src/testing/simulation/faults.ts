import type { Store, Write } from '../../actors/contract/ports.js'
import type { ScenarioStep } from '../scenario.js'

/** The crashes and store failures of one supervisor's life. */
export class Faults {
  isDead = false
  diskIsFull = false
  /** Whether the last write failed, and when one last did. */
  isFailing = false
  failedAt = -Infinity
  readonly #now: () => number
  readonly #onCrash: () => void
  #momentsLeft = Infinity
  #writesLeft = Infinity

  constructor(now: () => number, onCrash: () => void) {
    this.#now = now
    this.#onCrash = onCrash
  }

  arm({ crashAt = Infinity, failAt = Infinity }: ScenarioStep): void {
    this.#momentsLeft = crashAt
    this.#writesLeft = failAt
  }

  /** A moment at which the supervisor can die. Returns whether it lives on. */
  survives(): boolean {
    if (!this.isDead && (this.#momentsLeft -= 1) === 0) {
      this.isDead = true
      this.#onCrash()
    }
    return !this.isDead
  }

  /** Does an effect, unless the supervisor dies first. It can also die before it learns that the effect was done. */
  effect(act: () => unknown): void {
    if (!this.survives()) return
    act()
    this.survives()
  }

  /** The commits of one tick become one write, so that no run depends on how the real store happens to batch them. */
  wrap(store: Store): Store {
    let batch: { writes: Write[]; written: Promise<void> } | undefined
    let last: Promise<unknown> = Promise.resolve()
    const flush = async (): Promise<void> => {
      await new Promise(setImmediate)
      const writes = batch?.writes ?? []
      batch = undefined
      if (!this.survives()) throw new Error('the supervisor is dead')
      this.isFailing = this.diskIsFull || (this.#writesLeft -= 1) === 0
      if (this.isFailing) {
        this.failedAt = this.#now()
        throw new Error('no space left on device')
      }
      await store.commit(writes)
      if (!this.survives()) throw new Error('the supervisor is dead')
    }
    return {
      ...store,
      commit(writes) {
        batch ??= { writes: [], written: last.then(flush) }
        last = batch.written.catch(() => {})
        for (const write of writes) batch.writes.push(write)
        return batch.written
      },
      close: () => last.then(() => store.close()),
    }
  }
}
