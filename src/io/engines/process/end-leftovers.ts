import { readdir, readFile, readlink, realpath, rm } from 'node:fs/promises'
import type { Clock } from '../../../actors/contract/ports.js'
import { pause } from '../../system-clock.js'
import { identify, identitySchema, isRunning, type ProcessIdentity, seemsRunning } from './process-identity.js'
import { RUN_PREFIX, runFiles, type RunFiles } from './run-files.js'
import { runProgram } from './run-program.js'

const LOOK_EVERY_MS = 15

/** Ends a process and what still runs under it: SIGTERM, then SIGKILL. The root goes first, so that it can clean up. */
async function endProcess(root: ProcessIdentity, clock: Clock, graceMs: number): Promise<void> {
  const stop = async (processes: ProcessIdentity[], name: NodeJS.Signals): Promise<void> => {
    const signalled = processes.filter((identity) => signal(identity, name))
    const giveUpAt = clock.now() + graceMs
    while (signalled.some(seemsRunning) && clock.now() < giveUpAt) await pause(clock, LOOK_EVERY_MS)
  }
  // They are listed first because they lose their parent, and so their trail, when the root ends.
  const below = await descendants(root)
  await stop([root], 'SIGTERM')
  below.push(...(await descendants(root)))
  await stop([root], 'SIGKILL')
  await stop(below, 'SIGTERM')
  await stop(below, 'SIGKILL')
}

async function descendants(root: ProcessIdentity): Promise<ProcessIdentity[]> {
  if (!isRunning(root)) return []
  const { default: pidtree } = await import('pidtree')
  const pids = await pidtree(root.pid).catch(() => [])
  const found = pids.flatMap((pid) => identify(pid) ?? [])
  return isRunning(root) ? found : []
}

function signal(identity: ProcessIdentity, name: NodeJS.Signals): boolean {
  try {
    return isRunning(identity) && process.kill(identity.pid, name)
  } catch {
    return false
  }
}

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
