import { closeSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { BideError } from '../actors/contract/bide-error.js'
import { makeFolder, tryLock } from '../io/files.js'
import { inDataFolder } from './daemon-files.js'

const START_WITHIN_MS = 120_000
const POLL_MS = 20

/**
 * Does `work` with the sole right to start or replace the folder's daemon. Without it, ten commands
 * at once would load ten supervisors. The kernel releases it if its holder dies.
 */
export async function withStartLock<Result>(dataDir: string, work: () => Promise<Result>): Promise<Result> {
  const fd = inDataFolder(dataDir, () => {
    makeFolder(dataDir)
    return openSync(join(dataDir, 'start.lock'), 'a', 0o600)
  })
  const giveUpAt = performance.now() + START_WITHIN_MS
  try {
    while (!tryLock(fd)) {
      if (performance.now() > giveUpAt) {
        const cause = `Another command has been starting the daemon of ${dataDir} for two minutes`
        throw new BideError('data_locked', `${cause}; end it, and see \`bide daemon logs\`.`)
      }
      await delay(POLL_MS)
    }
    return await work()
  } finally {
    closeSync(fd)
  }
}
