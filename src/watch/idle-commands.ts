import type { Core } from '../actors/extension.js'
import type { Job } from '../machines/session/model.js'
import type { Session } from '../machines/session/modes.js'
import { jobOf, serviceStart } from './job-events.js'
import type { ProcessTable } from './process-table.js'
import type { ProcessTracker } from './process-tracker.js'
import { pidsOf, type RunningCommand } from './running-commands.js'
import type { Sweeper } from './sweeper.js'
import { terminalMode } from './terminal-mode.js'
import type { WatchActors } from './watch-actors.js'
import { runsOnlyServices } from './what-runs.js'

/** A command that stands still is found after `IDLE_MS`, and at most two of these. */
export const IDLE_LOOK_MS = 30_000
/** Long enough that an agent which is itself at the keyboard has typed again. */
const IDLE_MS = 85_000
/** What a program that only waits may still use: a timer's tick, and a blink of its cursor. */
const IDLE_CPU_SHARE = 0.01
const CPU_TICK_MS = 10
const IDLE_FILE_OPERATIONS = 4
/** These take the keys to pass them on, whatever runs at the far end. */
const RELAY = /^(ssh|mosh-client|docker|docker-compose|podman|kubectl|oc|script|sudo)$/

interface Sample {
  pids: string
  cpuMs: number | null
  fileOperations: number | null
  at: number
  /** Since when it has done nothing. */
  idleSince: number
}

/** Finds the commands that will not end by themselves: one that waits for a person, and a job that only watches or serves. */
export class IdleCommands {
  #samples = new Map<string, Sample>()

  constructor(
    private readonly core: Core,
    private readonly tracker: ProcessTracker,
    private readonly table: ProcessTable,
    private readonly watches: WatchActors,
    private readonly sweeper: Sweeper,
  ) {}

  /** After a reading of the table. */
  async look(): Promise<void> {
    const { core, tracker } = this
    const before = this.#samples
    this.#samples = new Map()
    for (const session of tracker.sessionIds().flatMap((id) => (core.isAwake(id) && core.context(id)) || [])) {
      for (const command of tracker.commands(session.id)) {
        const job = jobOf(session, command)
        if (job?.service && this.watches.get(command.id)?.context.waitingProgram === undefined) continue
        const idleMs = await this.#idleMs(command, before.get(command.id))
        const isIdle = idleMs * core.settings(session.id).timeScale >= IDLE_MS
        const isWaiting = await this.#judgeInput(session, command, isIdle, before.has(command.id) && idleMs === 0)
        // An agent that says it waits for the job knows better, and must be woken when that ends.
        if (!job || job.service || session.keptBack.length === 0) continue
        if (isWaiting || runsOnlyServices(command.processes) || (isIdle && (await this.#standsBy(command))))
          await this.#demote(session.id, job)
      }
    }
  }

  async #demote(sessionId: string, job: Job): Promise<void> {
    // It may have ended during the look, and would be taken for a new one.
    if (this.core.context(sessionId)?.jobs.some(({ id }) => id === job.id))
      await this.core.report(sessionId, [serviceStart(job)])
  }

  async #idleMs(command: RunningCommand, last: Sample | undefined): Promise<number> {
    const { cpuMs } = command
    const [pids, at] = [pidsOf(command.processes).join(), this.tracker.now()]
    const fileOperations = await this.tracker.fileOperations(command)
    const stoodStill =
      last?.pids === pids &&
      (cpuMs ?? 0) - (last.cpuMs ?? 0) <= Math.max(IDLE_CPU_SHARE * (at - last.at), CPU_TICK_MS) &&
      (fileOperations ?? 0) - (last.fileOperations ?? 0) <= IDLE_FILE_OPERATIONS
    const idleSince = stoodStill ? last.idleSince : at
    this.#samples.set(command.id, { pids, cpuMs, fileOperations, at, idleSince })
    return at - idleSince
  }

  /** Tells the command's watch when it begins to wait for a person, and when it stirs again. True while it waits. */
  async #judgeInput(session: Session, command: RunningCommand, isIdle: boolean, hasStirred: boolean): Promise<boolean> {
    const now = this.core.clock.now()
    if (this.watches.get(command.id)?.context.waitingProgram !== undefined) {
      if (hasStirred) await this.watches.send(command.id, { type: 'input.taken', now })
      return !hasStirred
    }
    if (!isIdle || !this.core.settings(session.id).runawayCommandWatchEnabled) return false
    const program = await this.#reader(command, session.enginePid)
    // A dev server takes keys too, and needs none.
    if (program === undefined || runsOnlyServices(command.processes) || (await this.#has('listens', command)))
      return false
    await this.watches.send(command.id, { type: 'input.awaited', now, program }, this.sweeper.inputFor(command))
    return true
  }

  /** The name of the command's program that reads what only a person could type. */
  async #reader(command: RunningCommand, enginePid: number | null): Promise<string | undefined> {
    const { table } = this
    const pids = pidsOf(command.processes)
    const newestOf = (some: number[]): string | undefined =>
      command.processes.findLast(({ pid }) => some.includes(pid))?.name
    const readers = await table.having('readsTerminal', pids)
    const terminals = await table.terminals([...pids, ...(enginePid ? [enginePid] : [])])
    // The terminal of an attached agent is in the mode that the agent has set.
    for (const path of new Set(terminals.values())) {
      const users = command.processes.filter(({ pid }) => terminals.get(pid) === path)
      const mode = path === terminals.get(enginePid ?? 0) ? undefined : await terminalMode(path)
      if (mode === 'keys' && users.some(({ name }) => RELAY.test(name))) return undefined
      if (mode === 'keys' || mode === 'secret') return newestOf(readers) ?? users.at(-1)?.name
    }
    if (readers.length > 0) return newestOf(readers)
    // With no terminal it may read the engine's pipe, to which nobody writes. A pipeline's own pipes do not count.
    const details = await table.describe(pids)
    const input = details.get(pids[0] ?? 0)?.input
    if (!input || [...details.values()].some(({ output }) => output === input)) return undefined
    const waiting = await table.having('awaitsInput', pids)
    return newestOf(waiting.filter((pid) => details.get(pid)?.input === input))
  }

  async #standsBy(command: RunningCommand): Promise<boolean> {
    return (await this.#has('watchesFiles', command)) || this.#has('listens', command)
  }

  async #has(trait: 'listens' | 'watchesFiles', command: RunningCommand): Promise<boolean> {
    return (await this.table.having(trait, pidsOf(command.processes))).length > 0
  }
}
