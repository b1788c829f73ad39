import type { Measurement } from '../machines/command-watch-types.js'
import type { RunningCommand } from './command-tracker.js'

interface Sample {
  at: number
  cpuMs: number | null
  fileOperations: number | null
  measured: Measurement
}

/** A counter falls when a process of the command ends, which is no negative use. */
function perMs(before: number | null, after: number | null, elapsedMs: number): number | null {
  return before === null || after === null || elapsedMs <= 0 ? null : Math.max(0, after - before) / elapsedMs
}

const highest = (one: number | null | undefined, other: number | null): number | null =>
  one === null || one === undefined ? other : Math.max(one, other ?? 0)

/** Turns each command's counters into rates between two sweeps. The first sweep, also after a restart, has none. */
export class CommandMeter {
  readonly #samples = new Map<string, Sample>()

  latest(id: string): Measurement | undefined {
    return this.#samples.get(id)?.measured
  }

  /** `stored` is what the command's watch last heard, for the peaks from before a restart. */
  measure(
    command: RunningCommand,
    at: number,
    extra: { fileOperations: number | null; othersSlow: boolean },
    stored?: Measurement,
  ): Measurement {
    const before = this.#samples.get(command.id)
    const earlier = before?.measured ?? stored
    const fileOpsPerMs = before ? perMs(before.fileOperations, extra.fileOperations, at - before.at) : null
    const measured: Measurement = {
      cpuShare: before ? perMs(before.cpuMs, command.cpuMs, at - before.at) : null,
      fileOpsPerSecond: fileOpsPerMs === null ? null : fileOpsPerMs * 1000,
      cpuMs: highest(earlier?.cpuMs, command.cpuMs),
      memoryMb: command.memoryMb,
      peakMemoryMb: highest(earlier?.peakMemoryMb, command.memoryMb),
      othersSlow: extra.othersSlow,
      leftover: command.leftover,
      anchorPid: command.processes[0]?.pid ?? 0,
    }
    this.#samples.set(command.id, { at, cpuMs: command.cpuMs, fileOperations: extra.fileOperations, measured })
    return measured
  }

  keepOnly(ids: ReadonlySet<string>): void {
    for (const id of this.#samples.keys()) if (!ids.has(id)) this.#samples.delete(id)
  }
}
