import type { Clock } from '../actors/contract/ports.js'

/** Resolves when the time is up, or at once when `cutShort` aborts. */
export function pause(clock: Clock, ms: number, cutShort?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (cutShort?.aborted) return resolve()
    const end = (): void => {
      cancel()
      cutShort?.removeEventListener('abort', end)
      resolve()
    }
    const cancel = clock.at(clock.now() + ms, end)
    cutShort?.addEventListener('abort', end)
  })
}

/** On Linux, Node's timers stand still while the machine sleeps, so a long one looks at the wall clock this often. */
const LONGEST_TIMER_MS = 60_000
/** Less than this between the two clocks is rounding, or the slow correction of a drift. */
const SMALLEST_STEP_MS = 1000

/** A timer rings at its time on the wall, or when as long has passed as then remained, so setting the clock back delays none. */
function at(dueAt: number, callback: () => unknown): () => void {
  const elapsesAt = performance.now() + dueAt - Date.now() + SMALLEST_STEP_MS
  const leftMs = (): number => Math.min(dueAt - Date.now(), elapsesAt - performance.now())
  const arm = (): NodeJS.Timeout =>
    setTimeout(
      () => (leftMs() <= 0 ? callback() : void (timer = arm())),
      Math.max(0, Math.min(leftMs(), LONGEST_TIMER_MS)),
    )
  let timer = arm()
  return () => clearTimeout(timer)
}

const HEARTBEAT_MS = 15_000
/** A heartbeat that is less late than this was only kept waiting by a busy machine. */
const SHORTEST_SLEEP_MS = 15_000

/** Tells sleep by a gap between heartbeats. Comparing the two clocks would not do: on macOS both count on in sleep. */
class Heart {
  #beatAt = Date.now()
  #sleptMs = 0

  constructor(closed?: AbortSignal) {
    const timer = setInterval(() => this.beat(), HEARTBEAT_MS).unref()
    closed?.addEventListener('abort', () => clearInterval(timer))
  }

  /** The time slept so far. */
  beat(): number {
    const lateMs = Date.now() - this.#beatAt - HEARTBEAT_MS
    if (lateMs >= SHORTEST_SLEEP_MS) this.#sleptMs += lateMs
    this.#beatAt = Date.now()
    return this.#sleptMs
  }
}

/** Asking for `sleptMs` starts a heartbeat, which goes on until `closed` aborts. */
export function systemClock(closed?: AbortSignal): Clock {
  let heart: Heart | undefined
  return { now: () => Date.now(), at, sleptMs: () => (heart ??= new Heart(closed)).beat() }
}

/** The wall clock, but it runs on evenly when that is set back. The order of processes' starts must survive that. */
export function steadyClock(): Clock {
  let drift = Date.now() - performance.now()
  let aheadMs = 0
  const now = (): number => {
    const previous = drift
    drift = Date.now() - performance.now()
    if (previous - drift > SMALLEST_STEP_MS) aheadMs += Math.round(previous - drift)
    return Date.now() + aheadMs
  }
  return { now, at: (dueAt, callback) => at(dueAt - now() + Date.now(), callback) }
}

/** In real time, whatever clock the supervisor runs on. */
export function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const clock = systemClock()
  return new Promise((resolve) => {
    const cancel = clock.at(clock.now() + ms, resolve)
    void Promise.allSettled([work]).then(cancel).then(resolve)
  })
}
