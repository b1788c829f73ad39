import { readdir, readFile, readlink, realpath, rm } from 'node:fs/promises'
import type { Clock } from '../../../actors/contract/clock.js'
import { endProcess } from './end-process.js'
import { identify, identitySchema, isRunning, type ProcessIdentity } from './process-identity.js'
import { RUN_PREFIX, runFiles, type RunFiles } from './run-files.js'
import { runProgram } from './run-program.js'

/** Ends every earlier process of a session, whether or not it reached a checkpoint, and deletes its files. */
export async function endLeftovers(sessionFolder: string, clock: Clock, graceMs: number): Promise<void> {
  const names = await readdir(sessionFolder).catch(() => [])
  for (const name of names.filter((entry) => entry.startsWith(RUN_PREFIX))) {
    const files = runFiles(sessionFolder, name.slice(RUN_PREFIX.length))
    await endRun(await recorded(files), files, clock, graceMs)
    await rm(files.folder, { recursive: true, force: true })
  }
}

/**
 * Ends one process of an engine. If that is gone or was never written down, it ends what still reads its input: a
 * launcher that is killed, such as Codex's on Node 20, leaves the real program running and holding the conversation.
 */
export async function endRun(
  root: ProcessIdentity | undefined,
  files: RunFiles,
  clock: Clock,
  graceMs: number,
): Promise<void> {
  if (root && isRunning(root)) return endProcess(root, clock, graceMs)
  const fifo = await realpath(files.input).catch(() => undefined)
  const readers = fifo ? (await readersOf(fifo)).flatMap((pid) => identify(pid) ?? []) : []
  // Whatever has the root's id now is not the root.
  for (const reader of readers.filter(({ pid }) => pid !== root?.pid)) await endProcess(reader, clock, graceMs)
}

async function recorded(files: RunFiles): Promise<ProcessIdentity | undefined> {
  try {
    return identitySchema.parse(JSON.parse(await readFile(files.identity, 'utf8')))
  } catch {
    return undefined
  }
}

async function readersOf(fifo: string): Promise<number[]> {
  if (process.platform !== 'linux') {
    const { stdout } = await runProgram('/usr/sbin/lsof', ['-t', '-a', '-d', '0', '--', fifo], {})
    return stdout.split('\n').filter(Boolean).map(Number)
  }
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name))
  const inputs = await Promise.all(pids.map((pid) => readlink(`/proc/${pid}/fd/0`).catch(() => undefined)))
  return pids.filter((_, index) => inputs[index] === fifo).map(Number)
}
