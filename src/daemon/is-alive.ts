import { readFileSync } from 'node:fs'

/** Whether some process has this id. It does not say which, so never base a signal on it. */
export function isAlive(pid: number | undefined): boolean {
  if (!pid) return false
  try {
    process.kill(pid, 0)
    // In a container whose first process reaps nothing, a daemon that has exited stays a zombie.
    return process.platform !== 'linux' || !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'latin1'))
  } catch {
    return false
  }
}
