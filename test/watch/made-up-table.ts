import type { Clock } from '../../src/actors/contract/ports.js'
import type { ProcessEntry, ProcessTable, ProcessTrait, Signal } from '../../src/watch/process-table.js'

const OWN_PID = 2

export interface MadeUpProcess {
  pid: number
  parentPid: number
  argv: string[]
  marker: string | null
  surroundings?: string[]
  startedAt: number
  /** The share of a core that it uses, and that it waits for. */
  cpuShare: number
  waitingShare: number
  fileOpsPerSecond: number
  memoryMb: number
  /** No signal ends it. */
  immortal: boolean
  traits?: ProcessTrait[]
}

/** A process table whose processes are records, on the test's clock. */
export class MadeUpTable implements ProcessTable {
  readonly ownPid = OWN_PID
  readonly startPrecisionMs = 0
  readonly processes = new Map<number, MadeUpProcess>()
  readonly signalled: { pid: number; signal: Signal }[] = []
  readonly unreadable = new Set<number>()
  fullListings = 0
  fault: 'none' | 'failing' | 'partial' = 'none'
  measures = true
  #pausedMs = 0
  #nextPid = 100

  constructor(private readonly clock: Clock) {
    this.add({ pid: OWN_PID, parentPid: 1, argv: ['bide'] })
  }

  add(process: Partial<MadeUpProcess> & Pick<MadeUpProcess, 'parentPid' | 'argv'>): MadeUpProcess {
    const idle = { cpuShare: 0, waitingShare: 0, fileOpsPerSecond: 0, memoryMb: 1, immortal: false }
    const marker = this.processes.get(process.parentPid)?.marker ?? null
    const added = { pid: this.#nextPid++, marker, startedAt: this.now(), ...idle, ...process }
    this.processes.set(added.pid, added)
    return added
  }

  end(pid: number): void {
    this.processes.delete(pid)
    for (const child of this.processes.values()) if (child.parentPid === pid) child.parentPid = 1
  }

  now = (): number => this.clock.now() + this.#pausedMs
  pause = async (ms: number): Promise<void> => void (this.#pausedMs += ms)

  list: ProcessTable['list'] = async (pids) => {
    if (!pids) this.fullListings++
    if (this.fault === 'failing') throw new Error('ps is broken')
    if (this.fault === 'partial' && !pids) return { processes: [], unreadable: [] }
    const listed = this.#named(pids ?? [...this.processes.keys()]).filter(({ pid }) => !this.unreadable.has(pid))
    return { processes: listed.map((process) => this.#entryOf(process)), unreadable: [...this.unreadable] }
  }

  describe: ProcessTable['describe'] = async (pids) =>
    new Map(
      this.#named(pids).map(({ pid, argv, marker, surroundings }) => [
        pid,
        { argv, marker, surroundings, conversations: [], callId: null, input: '/dev/null', output: null },
      ]),
    )

  having: ProcessTable['having'] = async (trait, pids) =>
    this.#named(pids).flatMap(({ pid, traits }) => (traits?.includes(trait) ? pid : []))

  terminals: ProcessTable['terminals'] = async () => new Map()

  fileOperations: ProcessTable['fileOperations'] = async (pids) =>
    this.#named(pids).reduce((sum, process) => sum + (process.fileOpsPerSecond * this.#ageOf(process)) / 1000, 0)

  coreTimes: ProcessTable['coreTimes'] = async (pids) => {
    const timeOf = (process: MadeUpProcess) => ({
      runningMs: process.cpuShare * this.#ageOf(process),
      waitingMs: process.waitingShare * this.#ageOf(process),
    })
    return this.measures ? new Map(this.#named(pids).map((process) => [process.pid, timeOf(process)])) : null
  }

  contention: ProcessTable['contention'] = async () => ({ pressure: null, loadPerCore: null })

  /** Unlike a real table it checks no identity, so that a test sees every signal that Bide asks for. */
  signal: ProcessTable['signal'] = async (processes, signal) => {
    for (const { pid, immortal } of this.#named(processes.map((process) => process.pid))) {
      this.signalled.push({ pid, signal })
      if (!immortal && (signal === 'SIGTERM' || signal === 'SIGKILL')) this.end(pid)
    }
  }

  #named(pids: readonly number[]): MadeUpProcess[] {
    return pids.flatMap((pid) => this.processes.get(pid) ?? [])
  }

  #ageOf({ startedAt }: MadeUpProcess): number {
    return this.now() - startedAt
  }

  #entryOf(process: MadeUpProcess): ProcessEntry {
    const { pid, parentPid, argv, startedAt, memoryMb, cpuShare } = process
    const ids = { pid, parentPid, groupId: pid, loginId: null }
    return {
      ...ids,
      start: String(startedAt),
      name: argv[0]!,
      startedAt,
      memoryMb,
      cpuMs: cpuShare * this.#ageOf(process),
    }
  }
}
