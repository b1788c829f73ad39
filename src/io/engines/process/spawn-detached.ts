import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, writeFileSync } from 'node:fs'
import { withoutStores } from '../../store/store-descriptors.js'
import { identify, type ProcessIdentity } from './process-identity.js'
import type { RunFiles } from './run-files.js'
import { runProgram } from './run-program.js'

export interface Spawned {
  identity: ProcessIdentity
  /** Resolves with words such as "exited with code 1". Only a parent can know them. */
  exited: Promise<string>
}

/** Starts a process that shares no pipe, terminal or process group with Bide, and so outlives it. */
export async function spawnDetached(
  program: string,
  args: string[],
  options: { cwd: string; env: Record<string, string> },
  files: RunFiles,
): Promise<Spawned> {
  const made = await runProgram('mkfifo', ['-m', '600', files.input], { PATH: `/usr/bin:/bin:${process.env.PATH}` })
  if (!made.ok) throw new Error(`${made.stderr.trim()}; keep the data folder on a file system that has named pipes`)
  const stdio: number[] = []
  try {
    stdio.push(openSync(files.input, 'r+'))
    stdio.push(openSync(files.output, 'a', 0o600))
    stdio.push(openSync(files.errors, 'a', 0o600))
    const child = withoutStores(stdio, (all) => spawn(program, args, { ...options, stdio: all, detached: true }))
    if (child.pid === undefined) throw (await once(child, 'error'))[0]
    child.unref()
    // One that has already exited gets a start time that no process has.
    const identity = identify(child.pid) ?? { pid: child.pid, startedAt: 'gone' }
    try {
      writeFileSync(files.identity, JSON.stringify(identity), { mode: 0o600 })
    } catch (error) {
      child.kill('SIGKILL')
      throw error
    }
    const exited = new Promise<string>((resolve) =>
      child.once('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`)),
    )
    return { identity, exited }
  } finally {
    for (const fd of stdio) closeSync(fd)
  }
}
