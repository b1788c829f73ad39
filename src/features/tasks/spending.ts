import type { Write } from '../../actors/contract/ports.js'
import type { Core } from '../../actors/extension.js'
import type { SessionEvent } from '../../machines/session/events.js'

const SPENT = 'taskSpent'

function costOf(events: SessionEvent[]): number {
  return events.reduce((sum, event) => sum + ((event.type === 'usage' && event.costUsd) || 0), 0)
}

/** What the sessions have cost, by local day. Deleting a session does not take its cost back. */
export class Spending {
  /** By day, and under 0 for all days. */
  readonly #sums = new Map<number, number>()

  constructor(private readonly core: Core) {}

  /** Each session has a record of its own, since the commits of two are not in one line. */
  writesFor(id: string, events: SessionEvent[]): Write[] {
    const costUsd = costOf(events)
    if (costUsd === 0) return []
    const key = [SPENT, this.#midnight(0), id]
    return [{ key, value: String(Number(this.core.store.get(key) ?? 0) + costUsd) }]
  }

  committed(events: SessionEvent[]): void {
    if (costOf(events) > 0) this.#sums.clear()
  }

  todayUsd(): number {
    return this.#sum(this.#midnight(0))
  }

  totalUsd(): number {
    return this.#sum(0)
  }

  get tomorrow(): number {
    return this.#midnight(24)
  }

  #midnight(hour: 0 | 24): number {
    return new Date(this.core.clock.now()).setHours(hour, 0, 0, 0)
  }

  #sum(day: number): number {
    const read = (): number[] =>
      Array.from(this.core.store.scan({ prefix: day === 0 ? [SPENT] : [SPENT, day] }), ({ value }) => Number(value))
    const sum = this.#sums.get(day) ?? read().reduce((total, usd) => total + usd, 0)
    this.#sums.set(day, sum)
    return sum
  }
}
