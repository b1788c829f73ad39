import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { closeSync, fstatSync, openSync, readSync, unlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../actors/contract/bide-error.js'
import type { Clock } from '../actors/contract/ports.js'
import { withoutStores } from './store/store-descriptors.js'

/** Only the end of the output is kept, where the verdict usually is. */
const KEPT_OUTPUT_BYTES = 8192
/** The output goes to disk, so a command that writes more than this is stopped. */
const MAX_OUTPUT_MB = 64
const CHECK_EVERY_MS = 250

interface ShellRun {
  command: string
  cwd?: string
  env: NodeJS.ProcessEnv
  input?: string
  timeoutMs: number
  clock: Clock
  /** Stops waiting, and leaves the command running. */
  letGo: AbortSignal
  /** Ends the command. */
  cancel?: AbortSignal
}

interface Ending {
  succeeded: boolean
  /** Absent unless it exited by itself. */
  exitCode?: number
  /** Finishes the sentence "The command …". */
  how: string
}

/**
 * Runs a command line in a process session of its own, and never rejects. Its output goes to a file, not a pipe, so
 * it survives the end of this process, and what it leaves in the background does not hold up the result.
 */
export async function runShell(run: ShellRun): Promise<Ending & { output: string }> {
  let file: number | undefined
  try {
    run.letGo.throwIfAborted()
    const path = join(tmpdir(), `bide-output-${randomUUID()}`)
    file = openSync(path, 'ax+', 0o600)
    unlinkSync(path)
    const { command, cwd, env, input } = run
    const stdin = input === undefined ? 'ignore' : 'pipe'
    const child = withoutStores([stdin, file, file], (stdio) =>
      spawn('/bin/sh', ['-c', command], { cwd, env, detached: true, stdio }),
    )
    // A command is free not to read its input.
    child.stdin?.on('error', () => {}).end(input)
    return { ...(await endOf(child, file, run)), output: tailOf(file) }
  } catch (error) {
    const where = run.cwd ? ` in ${run.cwd}` : ''
    return { succeeded: false, how: `could not be started${where} (${messageOf(error)})`, output: '' }
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

async function endOf(
  child: ChildProcess,
  file: number,
  { timeoutMs, clock, letGo, cancel }: ShellRun,
): Promise<Ending> {
  const dueAt = clock.now() + timeoutMs
  let cancelCheck = (): void => {}
  let leave = (): void => {}
  const end = (): void => void stop(child)
  cancel?.addEventListener('abort', end)
  try {
    return await new Promise((resolve, reject) => {
      const fail = (how: string): void => resolve({ succeeded: false, how })
      const check = (): void => {
        if (clock.now() >= dueAt) fail(`${stop(child)} after ${timeoutMs / 1000} s`)
        else if (fstatSync(file).size > MAX_OUTPUT_MB * 2 ** 20) fail(`${stop(child)} at ${MAX_OUTPUT_MB} MB of output`)
        else cancelCheck = clock.at(clock.now() + CHECK_EVERY_MS, check)
      }
      leave = () => fail('was still running when Bide closed, and was left to finish')
      letGo.addEventListener('abort', leave)
      child.once('error', reject).once('exit', (code, signal) => {
        const how = signal ? `was ended by ${signal}` : `exited with code ${code}`
        resolve({ succeeded: code === 0, how, ...(code !== null && { exitCode: code }) })
      })
      check()
    })
  } finally {
    cancelCheck()
    letGo.removeEventListener('abort', leave)
    cancel?.removeEventListener('abort', end)
    child.stdin?.destroy()
    child.unref()
  }
}

/** The shell has not been reaped yet, so its id still names its own group. */
function stop({ pid }: ChildProcess): string {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL')
    return 'was stopped'
  } catch (error) {
    return `could not be stopped (${messageOf(error)})`
  }
}

export function tailOf(file: number): string {
  const { size } = fstatSync(file)
  const tail = Buffer.alloc(Math.min(size, KEPT_OUTPUT_BYTES))
  const text = tail.toString('utf8', 0, readSync(file, tail, 0, tail.length, size - tail.length)).trimEnd()
  return size > tail.length ? `[${size - tail.length} earlier bytes are left out]\n${text}` : text
}
