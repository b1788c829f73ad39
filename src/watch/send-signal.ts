import type { Signal } from './process-table.js'

/** Signals one process whose identity was just checked. Whether it worked is for the next listing to say. */
export function sendSignal(pid: number, signal: Signal): void {
  // 0 and below name groups of processes, and 1 is the system's own.
  if (pid <= 1 || pid === process.pid) return
  try {
    process.kill(pid, signal)
  } catch {
    // It has just ended, or it has become another user's.
  }
}
