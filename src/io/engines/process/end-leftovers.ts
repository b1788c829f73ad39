import { readdir, readFile, readlink, realpath, rm } from 'node:fs/promises'
import type { Clock } from '../../../actors/contract/clock.js'
import { endProcess } from './end-process.js'
import { identify, identitySchema, type ProcessIdentity } from './process-identity.js'
import { RUN_PREFIX, runFiles, type RunFiles } from './run-files.js'
import { runProgram } from './run-program.js'

/** Ends every earlier process of a session, whether or not it reached a checkpoint, and deletes its files. */
export async function endLeftovers(sessionFolder: string, clock: Clock, graceMs: number): Promise<void> {
  const names = await readdir(sessionFolder).catch(() => [])
  for (const name of names.filter((entry) => entry.startsWith(RUN_PREFIX))) {
    const files = runFiles(sessionFolder, name.slice(RUN_PREFIX.length))
    for (const identity of await owners(files)) await endProcess(identity, clock, graceMs)
    await rm(files.folder, { recursive: true, force: true })
  }
}

async function owners(files: RunFiles): Promise<ProcessIdentity[]> {
  try {
    return [identitySchema.parse(JSON.parse(await readFile(files.identity, 'utf8')))]
  } catch {
    // Bide died before it wrote the pid down. The process is then known by its standard input.
    const fifo = await realpath(files.input).catch(() => undefined)
    return fifo ? (await readersOf(fifo)).flatMap((pid) => identify(pid) ?? []) : []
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
