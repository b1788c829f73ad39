import { setTimeout as delay } from 'node:timers/promises'
import { BideError } from '../actors/contract/bide-error.js'
import { isAlive } from './is-alive.js'

const EXIT_WITHIN_MS = 30_000

/** Waits for a daemon that has agreed to exit. */
export async function waitForExit(pid: number): Promise<void> {
  const giveUpAt = performance.now() + EXIT_WITHIN_MS
  while (isAlive(pid)) {
    if (performance.now() > giveUpAt) {
      throw new BideError('unreachable', `The daemon (pid ${pid}) has not exited; see \`bide daemon logs\`.`)
    }
    await delay(10)
  }
}
