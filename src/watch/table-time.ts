import type { Clock } from '../actors/contract/clock.js'
import type { ProcessTable } from './process-table.js'

/** The part of a process table that is the same on every system. `clock` must be the real one. */
export function tableTime(clock: Clock): Pick<ProcessTable, 'ownPid' | 'now' | 'pause'> {
  return {
    ownPid: process.pid,
    now: () => clock.now(),
    pause: (ms) => new Promise((resolve) => clock.at(clock.now() + ms, resolve)),
  }
}
