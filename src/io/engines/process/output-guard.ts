import { existsSync, readFileSync, watch } from 'node:fs'
import { GrowingFile } from './growing-file.js'
import { isRunning, type ProcessIdentity } from './process-identity.js'
import type { Ward } from './output-limit.js'
import { signalGroup } from './output-limit.js'

// The program that keeps an engine's files from filling the disk while no Bide reads them.

const LOOK_EVERY_MS = 1000
/** Only the end of an engine's standard error is ever read. */
const KEPT_ERROR_BYTES = 1024 * 1024

const { files, identity, token, maxUnreadBytes } = JSON.parse(process.argv[2] ?? '') as Ward
const [output, errors] = [new GrowingFile(files.output), new GrowingFile(files.errors)]
const limit = output.size() + maxUnreadBytes

function isStillOurs(engine: ProcessIdentity): boolean {
  return existsSync(files.guard) && readFileSync(files.guard, 'utf8') === token && isRunning(engine)
}

function look(): void {
  if (!isStillOurs(identity)) process.exit()
  errors.freeBelow(errors.size() - KEPT_ERROR_BYTES)
  if (output.size() <= limit) return
  signalGroup(identity, 'SIGSTOP')
  // A Bide that came in that instant has sent its SIGCONT already.
  if (!isStillOurs(identity)) signalGroup(identity, 'SIGCONT')
  process.exit()
}

look()
setInterval(look, LOOK_EVERY_MS)
try {
  watch(files.folder, look).on('error', () => {})
} catch {
  // The system is out of watches, so the limit is passed by a second's output at most.
}
