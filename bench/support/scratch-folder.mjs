import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** A folder that is deleted when the process ends. It is under TMPDIR, which decides the disk that is measured. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'bide-bench-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
}

// Without a listener, a signal ends the process with no `exit` event.
process.once('SIGINT', () => process.exit(130))
process.once('SIGTERM', () => process.exit(143))
