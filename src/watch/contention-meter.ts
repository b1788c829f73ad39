import type { CoreTime, ProcessTable } from './process-table.js'

/** A session is slowed if it queued for this share of the time that it wanted a core… */
const SLOW_WAITING_SHARE = 0.2
/** …and for this share of the whole interval, so that a few late wake-ups of an idle engine do not count. */
const NOTICEABLE_SHARE = 0.1
const SLOW_PRESSURE = 0.25
const SLOW_LOAD_PER_CORE = 1.5

interface Sample {
  at: number
  times: Map<number, CoreTime>
}

function wasSlowed(before: Sample, after: Sample): boolean {
  let runningMs = 0
  let waitingMs = 0
  for (const [pid, time] of after.times) {
    const earlier = before.times.get(pid)
    runningMs += Math.max(0, time.runningMs - (earlier?.runningMs ?? 0))
    waitingMs += Math.max(0, time.waitingMs - (earlier?.waitingMs ?? 0))
  }
  return (
    waitingMs > NOTICEABLE_SHARE * (after.at - before.at) && waitingMs >= SLOW_WAITING_SHARE * (runningMs + waitingMs)
  )
}

/**
 * Returns a function that says which sessions were short of a core since it was last called: by their own processes'
 * waits, else by the kernel's pressure, else by the load. With no measurement, none was.
 */
export function contentionMeter(table: ProcessTable): (pidsBySession: Map<string, number[]>) => Promise<string[]> {
  let previous = new Map<string, Sample>()
  return async (pidsBySession) => {
    const samples = new Map<string, Sample>()
    const slowed: string[] = []
    for (const [sessionId, pids] of pidsBySession) {
      const times = await table.coreTimes(pids)
      if (!times) {
        const { pressure, loadPerCore } = await table.contention()
        const isContended = pressure === null ? (loadPerCore ?? 0) >= SLOW_LOAD_PER_CORE : pressure >= SLOW_PRESSURE
        return isContended ? [...pidsBySession.keys()] : []
      }
      const sample = { at: table.now(), times }
      const before = previous.get(sessionId)
      if (before && wasSlowed(before, sample)) slowed.push(sessionId)
      samples.set(sessionId, sample)
    }
    previous = samples
    return slowed
  }
}
