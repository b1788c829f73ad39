import type { Bide } from '../../actors/contract/api.js'
import type { BrokenPromise } from './commit.js'
import { PromiseWatch } from './promise-watch.js'

/** A real timer on a busy machine is late, but not by this much. */
const LATE_TIMER_MS = 10_000

export interface PromiseChecker {
  /**
   * Gives every promise that was broken since the checker began. It checks each commit that was published, and then
   * reads the sessions back, so a session that changes during the call is read back by the next one.
   */
  check(): Promise<BrokenPromise[]>
  /** Goes on with the supervisor that took the last one's place. A client that reconnects by itself needs no call. */
  follow(bide: Bide): void
  close(): void
}

/** Checks the promises on a supervisor or a client, from what it publishes. It changes nothing. */
export function watchPromises(first: Bide): PromiseChecker {
  const watch = new PromiseWatch(first)
  const broken = new Map<string, BrokenPromise>()
  let bide = first
  return {
    async check() {
      // Whatever was committed before this answer has been published before it.
      const { now } = await bide.status()
      const inCommits = await watch.checkCommits()
      const atRest = [...watch.checkOverdue(now - LATE_TIMER_MS), ...(await watch.checkStored())]
      await bide.status()
      for (const one of [...inCommits, ...atRest.filter(({ sessionId }) => !watch.hasNews(sessionId))])
        broken.set(JSON.stringify(one), one)
      return [...broken.values()]
    },
    follow: (next) => watch.follow((bide = next)),
    close: () => watch.close(),
  }
}
