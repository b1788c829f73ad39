import type { AnyEventObject } from 'xstate'
import { messageOf } from '../contract/bide-error.js'
import type { Key } from '../contract/ports.js'
import { erase } from '../store/ledger.js'
import type { Host, Kind } from './host.js'

export interface OutboxEntry {
  key: Key
  effect: AnyEventObject
}

/** Runs the effects of each commit, and strikes them from the store when they are done. A repeat is harmless. */
export class Outbox {
  /** The last effect of each actor whose effects wait for each other. */
  readonly #lasts = new Map<string, Promise<void>>()
  #isClosed = false

  constructor(private readonly host: Host) {}

  /** The actors that an earlier supervisor left with effects to run. */
  owners(): string[] {
    return [...new Set(Array.from(this.host.ledger.store.scan({ prefix: ['outbox'] }), ({ key }) => String(key[1])))]
  }

  left(id: string): OutboxEntry[] {
    const { ledger } = this.host
    return [...ledger.store.scan({ prefix: ['outbox', id] })].flatMap(({ key, value }) => {
      const effect = ledger.parse<AnyEventObject>(key, value)
      return effect ? [{ key, effect }] : []
    })
  }

  run(kind: Kind, id: string, entries: OutboxEntry[], { isRepeat = false } = {}): void {
    for (const { key, effect } of entries) {
      const perform = async (): Promise<void> => {
        if (this.#isClosed) return
        try {
          await kind.perform(id, effect, isRepeat)
        } catch (error) {
          if (!this.#isClosed) this.host.problem(`${kind.noun} ${id} could not ${effect.type}: ${messageOf(error)}`)
        }
        if (!this.#isClosed) this.host.ledger.commitSoon([erase(key)])
      }
      if (kind.effectsInOrder) this.#afterLast(id, perform)
      else void perform()
    }
  }

  /** Resolves when the effects that wait for each other are done. */
  async drained(id: string): Promise<void> {
    await this.#lasts.get(id)
  }

  close(): void {
    this.#isClosed = true
  }

  #afterLast(id: string, perform: () => Promise<void>): void {
    const last: Promise<void> = this.drained(id)
      .then(perform)
      .then(() => void (this.#lasts.get(id) === last && this.#lasts.delete(id)))
    this.#lasts.set(id, this.host.work.track(last))
  }
}
