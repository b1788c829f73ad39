import { appendFileSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'

/** Past this the log becomes daemon.log.1, in place of the one before. */
const MAX_LOG_BYTES = 1024 * 1024

export function logFileIn(dataDir: string): string {
  return join(dataDir, 'daemon.log')
}

export function appendToLog(dataDir: string, text: string): void {
  const file = logFileIn(dataDir)
  try {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(file, `${file}.1`)
    appendFileSync(file, `${new Date().toISOString()} [${process.pid}] ${text}\n`, { mode: 0o600 })
  } catch {
    // A full disk must not also cost the daemon.
  }
}
