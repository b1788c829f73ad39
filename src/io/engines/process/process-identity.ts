import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { platform } from '../../platform.js'

/** A process id can be reused, but not with the same start time. */
export const identitySchema = z.object({ pid: z.number().int().min(2), startedAt: z.string() })
export type ProcessIdentity = z.infer<typeof identitySchema>

let bootId: string | undefined

/** Undefined if there is no such process, or only its zombie. */
export function identify(pid: number): ProcessIdentity | undefined {
  try {
    const [state, startedAt] = platform.hasProc ? readProc(pid) : readPs(pid)
    return state && startedAt && !/^[ZX]/.test(state) ? { pid, startedAt } : undefined
  } catch {
    return undefined
  }
}

export function isRunning({ pid, startedAt }: ProcessIdentity): boolean {
  return identify(pid)?.startedAt === startedAt
}

/** Cheap enough for a poll, since it starts no `ps`. Never base a signal on it. */
export function seemsRunning(identity: ProcessIdentity): boolean {
  if (platform.hasProc && isRunning(identity)) return true
  try {
    process.kill(identity.pid, 0)
    // With no descriptor to spare, /proc cannot be read, and that is no exit.
    return !platform.hasProc || !canRead(`/proc/${identity.pid}/stat`)
  } catch {
    return false
  }
}

function canRead(path: string): boolean {
  try {
    return readFileSync(path).length > 0
  } catch {
    return false
  }
}

function readProc(pid: number): (string | undefined)[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1')
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  // The start time counts from the boot, so it can come round again after the next one.
  const bootFile = '/proc/sys/kernel/random/boot_id'
  bootId ??= canRead(bootFile) ? readFileSync(bootFile, 'latin1').trim() : ''
  return [fields[0], `${bootId}:${fields[19]}`]
}

function readPs(pid: number): (string | undefined)[] {
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, encoding: 'utf8', stdio: 'pipe' } as const
  const row = execFileSync('/bin/ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], options)
  const [state, ...started] = row.trim().split(/\s+/)
  return [state, started.join(' ')]
}
