import type { Clock } from '../../../actors/contract/clock.js'

export function pause(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.at(clock.now() + ms, resolve))
}
