import { renameSync, rmSync, writeFileSync } from 'node:fs'

/** Writes a file that only its owner can read. A reader, or a crash, sees the old content or the new, never a part. */
export function replaceFile(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    renameSync(draft, file)
  } finally {
    rmSync(draft, { force: true })
  }
}
