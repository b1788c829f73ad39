import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { fileURLToPath } from 'node:url'
import { withoutStores } from '../../store/store-descriptors.js'
import { GrowingFile } from './growing-file.js'
import { isRunning, type ProcessIdentity } from './process-identity.js'
import type { RunFiles } from './run-files.js'

/** By way of the package's root, so that it is the built program also when this file runs from src/. */
const GUARD = fileURLToPath(new URL('../../../../dist/bundle/start-guard.cjs', import.meta.url))

/** What a guard is told. It stands down once the file `guard` no longer holds its `token`. */
export interface Ward {
  files: RunFiles
  identity: ProcessIdentity
  token: string
  maxUnreadBytes: number
}

export interface OutputLimit {
  /** Bide reads no more, so the guard takes over, as it does when Bide dies. */
  handOver(): void
  /** The engine is being ended. */
  cancel(): void
}

/** An engine leads its own group of processes, and its launcher may not be the one that writes. */
export function signalGroup(engine: ProcessIdentity, signal: 'SIGSTOP' | 'SIGCONT'): void {
  try {
    if (isRunning(engine)) process.kill(-engine.pid, signal)
  } catch {
    // It has just ended.
  }
}

/**
 * Pauses an engine that writes too much while no Bide reads it, which loses nothing, and wakes one that was paused. Until
 * Bide lets go or dies, the guard is only a shell that waits on a pipe.
 */
export function limitOutput(
  files: RunFiles,
  identity: ProcessIdentity,
  maxUnreadBytes: number,
  readBytes = 0,
): OutputLimit {
  const token = `${process.pid} ${performance.now()}`
  try {
    writeFileSync(files.guard, token, { mode: 0o600 })
  } catch {
    // A full disk must not keep Bide from reading the engine.
  }
  // An engine can notice a signal, so one that cannot have been paused gets none.
  if (new GrowingFile(files.output).size() - readBytes > maxUnreadBytes) signalGroup(identity, 'SIGCONT')
  const ward = JSON.stringify({ files, identity, token, maxUnreadBytes } satisfies Ward)
  const args = ['-c', 'read -r cancelled || exec "$@"', 'bide-output-guard', process.execPath, GUARD, ward]
  const shell = withoutStores(['pipe', 'ignore', 'ignore'], (stdio) =>
    spawn('/bin/sh', args, { stdio, cwd: '/', env: { ELECTRON_RUN_AS_NODE: '1' }, detached: true }),
  )
  shell.on('error', () => {}).unref()
  const pipe = shell.stdin as Socket | null
  pipe?.on('error', () => {}).unref()
  const end = (words: string) => (): void => void (pipe?.writableEnded || pipe?.end(words))
  return { handOver: end(''), cancel: end('\n') }
}
