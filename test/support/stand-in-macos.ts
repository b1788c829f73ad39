import fs, { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'
import { MACOS, platform, type Platform } from '../../src/io/platform.js'

// Linux, made to behave as Apple's and libuv's sources say that macOS does. It is emulation, and no Mac.

const PS_ARGS = fileURLToPath(new URL('macos-ps.mjs', import.meta.url))
const [PIPE_BUF, FIFO_BYTES] = [512, 8192]

/** Until the test ends, Bide has no /proc, and a `ps` that hides environments and spells line breaks in octal. */
export function standInMacos(): Platform {
  const folder = mkdtempSync(join(tmpdir(), 'macos-'))
  const program = join(folder, 'ps')
  const script = `case "$*" in *args=*) exec '${process.execPath}' '${PS_ARGS}' "$@" ;; *) exec ps "$@" ;; esac`
  writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  const before = { ...platform }
  onTestFinished(() => {
    Object.assign(platform, before)
    rmSync(folder, { recursive: true, force: true })
  })
  return Object.assign(platform, MACOS, { ps: { ...MACOS.ps, program } })
}

/** Until the test ends, a FIFO holds 8 kB, and a write that fits only in part wakes no reader, as before macOS 14. */
export function standInFifos(): void {
  const { writeSync } = fs
  let unread = 0
  let isReaderAsleep = false
  const full = (): Error => Object.assign(new Error('EAGAIN'), { code: 'EAGAIN' })
  function write(fd: number, bytes: Buffer, ...rest: []): number {
    if (!fs.fstatSync(fd).isFIFO() || fd <= 2) return writeSync(fd, bytes, ...rest)
    const room = FIFO_BYTES - unread
    if (isReaderAsleep || room === 0 || (bytes.length <= PIPE_BUF && bytes.length > room)) throw full()
    isReaderAsleep = bytes.length > room
    const count = writeSync(fd, bytes.subarray(0, room))
    unread += count
    setImmediate(() => (unread = 0))
    return count
  }
  Object.assign(fs, { writeSync: write })
  syncBuiltinESMExports()
  onTestFinished(() => {
    Object.assign(fs, { writeSync })
    syncBuiltinESMExports()
  })
}
