import { randomUUID } from 'node:crypto'
import type { EngineLaunch } from '../../src/actors/contract/engine.js'
import { ProcessTracker } from '../../src/watch/process-tracker.js'
import { systemTable } from '../../src/watch/watch-commands.js'

/** What a supervisor gives an engine, for a test that has none. It knows only what is below the engine that it ends. */
export function realOwnership(): EngineLaunch['ownership'] {
  const shelf = { load: () => [], save() {}, remove() {}, written: async () => {} }
  return {
    async endEngine(sessionId, pids, endOwn) {
      const table = systemTable()
      // Tests that run side by side use the same ids, so a marker must claim no orphan here.
      const unique = randomUUID()
      const describe: typeof table.describe = async (asked) => {
        const found = await table.describe(asked)
        for (const details of found.values()) if (details.marker === sessionId) details.marker = null
        return found
      }
      await new ProcessTracker({ ...table, describe }, shelf).endEngine(unique, pids, endOwn)
    },
  }
}
