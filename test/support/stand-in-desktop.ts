import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

/** A PATH whose desktop programs record their arguments, and then run `script`. */
export function standInDesktop(script = 'echo 7'): { PATH: string; calls(program: string): string[][] } {
  const folder = mkdtempSync(join(tmpdir(), 'desktop-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  for (const program of ['notify-send', 'gdbus', 'osascript']) {
    const record = `printf '%s\\0' "$@" END >> "$0.calls"`
    writeFileSync(join(folder, program), `#!/bin/sh\n${record}\n${script}\n`, { mode: 0o755 })
  }
  return {
    PATH: folder,
    calls(program) {
      const file = join(folder, `${program}.calls`)
      const calls = existsSync(file) ? readFileSync(file, 'utf8').split('\0END\0').slice(0, -1) : []
      return calls.map((call) => call.split('\0'))
    },
  }
}
