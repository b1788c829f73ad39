import type { Clock } from '../actors/contract/ports.js'

export function pause(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.at(clock.now() + ms, resolve))
}

/** Node's timers stand still while the machine sleeps, so a long one looks at the wall clock this often. */
const LONGEST_TIMER_MS = 60_000
/** Less drift than this between the two clocks is an adjustment of the time, not a sleep. */
const SHORTEST_SLEEP_MS = 5000

export function systemClock(): Clock {
  let drift = Date.now() - performance.now()
  let sleptMs = 0
  return {
    now: () => Date.now(),
    at(dueAt, callback) {
      const arm = (): NodeJS.Timeout =>
        setTimeout(
          () => (Date.now() >= dueAt ? callback() : void (timer = arm())),
          Math.max(0, Math.min(dueAt - Date.now(), LONGEST_TIMER_MS)),
        )
      let timer = arm()
      return () => clearTimeout(timer)
    },
    sleptMs() {
      const previous = drift
      drift = Date.now() - performance.now()
      if (drift - previous >= SHORTEST_SLEEP_MS) sleptMs += Math.round(drift - previous)
      return sleptMs
    },
  }
}

/** In real time, whatever clock the supervisor runs on. */
export function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const clock = systemClock()
  return new Promise((resolve) => {
    const cancel = clock.at(clock.now() + ms, resolve)
    void Promise.allSettled([work]).then(cancel).then(resolve)
  })
}
