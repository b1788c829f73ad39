import { vi } from 'vitest'

/** Waits until `check` stops throwing. The time only bounds a hang. */
export function eventually<Value>(check: () => Value | Promise<Value>): Promise<Value> {
  return vi.waitFor(check, { timeout: 30_000, interval: 25 })
}
