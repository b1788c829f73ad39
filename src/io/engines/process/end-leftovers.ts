import { existsSync } from 'node:fs'
import { readdir, readFile, readlink, realpath, rm } from 'node:fs/promises'
import type { EngineLaunch } from '../../../actors/contract/engine.js'
import type { EndOwn } from '../../../actors/contract/ports.js'
import { platform } from '../../platform.js'
import { pause, steadyClock } from '../../system-clock.js'
import { identify, identitySchema, isRunning, type ProcessIdentity, seemsRunning } from './process-identity.js'
import { RUN_PREFIX, runFiles, type RunFiles } from './run-files.js'
import { runProgram } from './run-program.js'

/** An idle engine exits in a few dozen milliseconds, and the end of a run waits for that. */
const LOOK_EVERY_MS = 3

type Launch = Pick<EngineLaunch, 'sessionId' | 'folder' | 'ownership'>

const clock = steadyClock()

/** SIGTERM, so that it can clean up, and then SIGKILL. */
async function endProcess(identity: ProcessIdentity, graceMs: number): Promise<void> {
  for (const name of ['SIGTERM', 'SIGKILL'] as const) {
    if (!signal(identity, name)) return
    const giveUpAt = clock.now() + graceMs
    while (seemsRunning(identity) && clock.now() < giveUpAt) await pause(clock, LOOK_EVERY_MS)
  }
}

function signal(identity: ProcessIdentity, name: NodeJS.Signals): boolean {
  try {
    return isRunning(identity) && process.kill(identity.pid, name)
  } catch {
    return false
  }
}

/** Ends every earlier process of a session, whether or not it reached a checkpoint, and deletes its files. */
export async function endLeftovers(launch: Launch, graceMs: number): Promise<void> {
  // A new session has no folder, and a trip to the thread pool would delay its agent's start.
  const names = existsSync(launch.folder) ? await readdir(launch.folder).catch(() => []) : []
  for (const name of names.filter((entry) => entry.startsWith(RUN_PREFIX))) {
    const files = runFiles(launch.folder, name.slice(RUN_PREFIX.length))
    await endRun(launch, await recorded(files), files, graceMs)
    await rm(files.folder, { recursive: true, force: true })
  }
}

/**
 * Ends one process of an engine, and has the supervisor end what goes with it. If that process is gone or was never
 * written down, the engine is what still reads its input: a launcher that is killed, such as Codex's on Node 20, leaves
 * the real program running and holding the conversation.
 */
export async function endRun(
  { sessionId, ownership }: Launch,
  root: ProcessIdentity | undefined,
  files: RunFiles,
  graceMs: number,
  { toolServerFirst = false } = {},
): Promise<void> {
  const endRoot: EndOwn = async (endToolServer) => {
    // It only saves time, so its failure must not spare the engine.
    if (toolServerFirst) await endToolServer?.().catch(() => {})
    if (root) await endProcess(root, graceMs)
  }
  const readers = async (): Promise<number[]> => {
    const fifo = await realpath(files.input).catch(() => undefined)
    // Whatever has the root's id now is not the root.
    return fifo ? (await readersOf(fifo)).filter((pid) => pid !== root?.pid) : []
  }
  if (ownership) return ownership.endEngine(sessionId, root && isRunning(root) ? [root.pid] : await readers(), endRoot)
  await endRoot()
  for (const reader of (await readers()).flatMap((pid) => identify(pid) ?? [])) await endProcess(reader, graceMs)
}

async function recorded(files: RunFiles): Promise<ProcessIdentity | undefined> {
  try {
    return identitySchema.parse(JSON.parse(await readFile(files.identity, 'utf8')))
  } catch {
    return undefined
  }
}

async function readersOf(fifo: string): Promise<number[]> {
  if (!platform.hasProc) {
    const { stdout } = await runProgram('/usr/sbin/lsof', ['-t', '-a', '-d', '0', '--', fifo], {})
    return stdout.split('\n').filter(Boolean).map(Number)
  }
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name))
  const inputs = await Promise.all(pids.map((pid) => readlink(`/proc/${pid}/fd/0`).catch(() => undefined)))
  return pids.filter((_, index) => inputs[index] === fifo).map(Number)
}
