import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { steadyClock, systemClock } from '../../src/io/system-clock.js'

const HOUR_MS = 3_600_000
let sleptOnMonotonicMs = 0

beforeEach(() => {
  vi.useFakeTimers()
  sleptOnMonotonicMs = 0
  const awake = performance.now.bind(performance)
  vi.spyOn(performance, 'now').mockImplementation(() => awake() + sleptOnMonotonicMs)
})
afterEach(() => {
  vi.restoreAllMocks()
  vi.useRealTimers()
})

test.each([
  ['stands still, as on Linux', 0],
  ['counts on, as on macOS', 8 * HOUR_MS],
])('sleep is told where the monotonic clock %s', (_, countedMs) => {
  const clock = systemClock()
  clock.sleptMs?.()
  vi.advanceTimersByTime(HOUR_MS)
  expect(clock.sleptMs?.()).toBe(0)
  vi.setSystemTime(Date.now() + 8 * HOUR_MS)
  sleptOnMonotonicMs = countedMs
  expect(Math.abs(clock.sleptMs!() - 8 * HOUR_MS)).toBeLessThanOrEqual(15_000)
})

test('a clock that is set back delays no timer, and turns no steady time back', () => {
  const [rang, steady] = [vi.fn<() => void>(), steadyClock()]
  const before = steady.now()
  systemClock().at(Date.now() + 1000, rang)
  vi.setSystemTime(Date.now() - 600_000)
  vi.advanceTimersByTime(2000)
  expect([rang.mock.calls.length, steady.now() - before]).toEqual([1, 2000])
})
