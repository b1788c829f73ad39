import { BideError, closedError, messageOf } from '../contract/bide-error.js'
import type { Key, Store, Write } from '../contract/ports.js'
import { Listeners } from '../host/listeners.js'
import type { Work } from '../host/work.js'
import { keys } from './keys.js'

const MAX_WARNINGS = 20

interface LedgerHost {
  store: Store
  work: Work
  problem(text: string): void
  onHealth(isHealthy: boolean): void
}

export function put(key: Key, value: unknown): Write {
  return { key, value: JSON.stringify(value) }
}

export function erase(key: Key): Write {
  return { key, value: null }
}

function storeFailed(cause: unknown): BideError {
  if (cause instanceof BideError && cause.code === 'store_failed') return cause
  const message = `Bide could not write to its data folder (${messageOf(cause)}); free some disk space, then try again.`
  return new BideError('store_failed', message, { cause })
}

/** The store as the actors use it: JSON records, coded errors, and damage that is set aside instead of thrown. */
export class Ledger {
  readonly failures = new Listeners<BideError>((error) => this.#host.problem(messageOf(error)))
  readonly #host: LedgerHost
  #owed: Write[] = []
  /** Of the last commit. */
  #failure: BideError | undefined
  #isClosed = false

  constructor(host: LedgerHost) {
    this.#host = host
  }

  get store(): Store {
    return this.#host.store
  }

  get isClosed(): boolean {
    return this.#isClosed
  }

  /** Does some writing beside the store, which fails as a commit does. */
  writing<Result>(write: () => Result): Result {
    try {
      return write()
    } catch (cause) {
      throw storeFailed(cause)
    }
  }

  async commit(writes: Write[]): Promise<void> {
    if (this.#isClosed) throw closedError()
    const owed = this.#owed.splice(0)
    try {
      await this.#host.work.track(this.store.commit(owed.length > 0 ? [...owed, ...writes] : writes))
      this.#setFailure(undefined)
    } catch (cause) {
      this.#owed.unshift(...owed)
      const failure = storeFailed(cause)
      this.#setFailure(failure)
      this.failures.emit(failure)
      throw failure
    }
  }

  /** Commits writes that nobody waits for. If that fails, they go with the next commit. */
  commitSoon(writes: Write[]): void {
    const isScheduled = this.#owed.length > 0 && !this.#failure
    for (const write of writes) this.#owed.push(write)
    if (isScheduled) return
    const flush = Promise.resolve().then(() => this.flush())
    void this.#host.work.track(flush)
  }

  async flush(): Promise<void> {
    if (this.#owed.length > 0) await this.commit([]).catch(() => {})
  }

  close(): void {
    this.#isClosed = true
  }

  /** Undefined if there is no such record, or if it is damaged. */
  read<Value>(key: Key): Value | undefined {
    const text = this.store.get(key)
    return text === undefined ? undefined : this.parse<Value>(key, text)
  }

  parse<Value>(key: Key, text: string): Value | undefined {
    try {
      const value: unknown = JSON.parse(text)
      if (typeof value === 'object' && value !== null) return value as Value
      this.setAside(key, 'it is no record')
    } catch (error) {
      this.setAside(key, messageOf(error))
    }
    return undefined
  }

  setAside(key: Key, why: string): void {
    const value = this.store.get(key)
    if (value === undefined) return
    const text = `The record ${key.join('/')} is damaged (${why}), and was set aside; \`bide daemon clear\` clears this warning.`
    this.#host.problem(text)
    this.commitSoon([{ key: keys.damaged(key), value }, { key: keys.warning(key), value: text }, erase(key)])
  }

  /** What is wrong with the store: that it cannot be written, and the damage that the user has not cleared. */
  warnings(): string[] {
    const damage = Array.from(this.store.scan({ prefix: keys.warning([]), limit: MAX_WARNINGS }), ({ value }) => value)
    const more = this.store.count(keys.warning([])) - damage.length
    if (more > 0) damage.push(`${more} more records are damaged.`)
    return this.#failure ? [this.#failure.message, ...damage] : damage
  }

  async clearWarnings(): Promise<void> {
    await this.flush()
    await this.commit(this.erasing(keys.warning([])))
  }

  /** The last part of the last key under a prefix, or 0. */
  lastNumber(prefix: Key): number {
    const [last] = this.store.scan({ prefix, reverse: true, limit: 1 })
    return Number(last?.key.at(-1) ?? 0)
  }

  erasing(prefix: Key): Write[] {
    return Array.from(this.store.scan({ prefix }), ({ key }) => erase(key))
  }

  #setFailure(failure: BideError | undefined): void {
    const hasChanged = !failure !== !this.#failure
    this.#failure = failure
    if (hasChanged) this.#host.onHealth(!failure)
  }
}
