import { setImmediate as yieldTurn } from 'node:timers/promises'
import { type Core, deservesCard, hasRunLong, LONG_MS, mayStopAutomatically } from '../actors/extension.js'
import type { CommandWatchContext, Measurement, WatchedCommand } from '../machines/command-watch-types.js'
import { MATCH_SLACK_MS } from './find-call.js'
import type { ProcessTracker } from './process-tracker.js'
import type { CommandProcess, RunningCommand } from './running-commands.js'
import { type WatchActors, watchedCommand } from './watch-actors.js'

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
class CommandMeter {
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

interface Copies {
  first: { command: RunningCommand; process: CommandProcess }
  second: { command: RunningCommand; process: CommandProcess }
  program: string
}

/** Many commands use these at once, to no harm. A shell with `-c` is only the way in to a command. */
const SHARED_HELPER =
  /^(tail|head|[ef]?grep|rg|sleep|cat|tee|sed|awk|sort|uniq|cut|tr|wc|jq|xargs|timeout|time|less|esbuild|bwrap|codex-linux-san.*)$/
const SHELL = /^(ba|da|z|k)?sh$/

function isHelper({ name, argv }: CommandProcess): boolean {
  return (
    argv.length === 0 || SHARED_HELPER.test(name) || (SHELL.test(name) && argv.some((word) => /^-[a-z]*c$/.test(word)))
  )
}

/** The commands of one session that started a program which another had been running for `afterMs`, one pair each. */
function findCopies(commands: readonly RunningCommand[], afterMs: number): Copies[] {
  const oldestFirst = commands.toSorted((one, other) => one.startedAt - other.startedAt)
  const firsts = new Map<string, Copies['first']>()
  const copies: Copies[] = []
  for (const command of oldestFirst) {
    for (const process of command.processes.filter((each) => !isHelper(each))) {
      const key = process.argv.join('\0')
      const first = firsts.get(key) ?? { command, process }
      firsts.set(key, first)
      const isCopy = first.command !== command && process.startedAt - first.process.startedAt >= afterMs
      // The system's name for a program is short and holds no argument, unless the program made it a title.
      const program = process.name.split(' ')[0] ?? ''
      if (isCopy && copies.at(-1)?.second.command !== command)
        copies.push({ first, second: { command, process }, program })
    }
  }
  return copies
}

export const SWEEP_MS = 2 * 60_000
const MAX_AUTO_STOPS_PER_SWEEP = 2
/** The steps that may wait for their commit together. */
const STEPS_AT_ONCE = 8

type Step = Parameters<WatchActors['send']>

/** Whether a sweep's findings read differently to the chart than the last ones that it was sent. */
function isNews(before: CommandWatchContext, after: CommandWatchContext): boolean {
  return [hasRunLong, deservesCard, mayStopAutomatically].some((guard) => guard(before) !== guard(after))
}

/** Measures every command after a reading of the table, and tells each watch what is new to it. */
export class Sweeper {
  readonly meter = new CommandMeter()
  #copiesSeen = new Set<string>()
  #sleptMs: number

  constructor(
    private readonly core: Core,
    private readonly tracker: ProcessTracker,
    private readonly watches: WatchActors,
  ) {
    this.#sleptMs = core.clock.sleptMs?.() ?? 0
  }

  /** A time of the tracker's, on the supervisor's clock. */
  onClock(at: number): number {
    return this.core.clock.now() - (this.tracker.now() - at)
  }

  /** What a watch starts from, for a command that no sweep has seen yet. */
  inputFor(command: RunningCommand, sleptMs = 0): { command: WatchedCommand; measured: Measurement } {
    const unmeasured = { fileOperations: null, othersSlow: false }
    const measured = this.meter.latest(command.id) ?? this.meter.measure(command, this.tracker.now(), unmeasured)
    const startedAt = this.onClock(command.startedAt)
    const sleptThrough = this.core.clock.now() - startedAt >= sleptMs
    return { command: watchedCommand(this.core, command, startedAt + (sleptThrough ? sleptMs : 0)), measured }
  }

  /** A supervisor that was opened for one session leaves the others as they are. */
  watchedSessions(): string[] {
    return this.tracker
      .sessionIds()
      .filter((id) => this.core.isAwake(id) && this.core.settings(id).runawayCommandWatchEnabled)
  }

  async sweep(): Promise<void> {
    await yieldTurn()
    const sleptMs = await this.#skipSleep()
    const bySession = this.watchedSessions().map((id) => this.tracker.commands(id))
    const commands = bySession.flat()
    const measuredAt = this.tracker.now()
    const slowed = await this.#slowedSessions(commands)
    let autoStops = 0
    const steps: (() => Step)[] = []
    for (const command of commands) {
      const context = this.watches.get(command.id)?.context
      // A watch keeps the text that it starts with, and the report of this one's call may still be on its way.
      if (!context && command.typed === null && measuredAt - command.startedAt < MATCH_SLACK_MS) continue
      const fileOperations =
        context && this.#isWorthCounting(context) ? await this.tracker.fileOperations(command) : null
      const othersSlow = slowed.some((id) => id !== command.sessionId)
      const measured = this.meter.measure(command, measuredAt, { fileOperations, othersSlow }, context?.measured)
      const now = this.core.clock.now()
      const autoStopAllowed =
        context !== undefined &&
        autoStops < MAX_AUTO_STOPS_PER_SWEEP &&
        context.stops === 0 &&
        mayStopAutomatically({ ...context, now, measured, autoStopAllowed: true }) &&
        this.core.settings(command.sessionId).runawayCommandAutoStopEnabled &&
        this.tracker.runsOnlyTyped(command)
      if (autoStopAllowed) autoStops++
      if (context && !isNews(context, { ...context, now, measured, autoStopAllowed })) continue
      const event = { type: 'swept' as const, now, measured, autoStopAllowed }
      steps.push(() => [command.id, event, context ? undefined : this.inputFor(command, sleptMs)])
    }
    await this.#take(steps)
    await this.#noticeCopies(bySession)
  }

  /** Ends the watches whose command is gone, or whose session is no longer watched. */
  async closeEnded(): Promise<void> {
    const running = new Set(this.tracker.sessionIds().flatMap((id) => this.tracker.commandIds(id)))
    const now = this.core.clock.now()
    const unwatched = this.tracker.sessionIds().filter((id) => !this.core.settings(id).runawayCommandWatchEnabled)
    const steps = this.watches.all().flatMap(({ context: { command, measured }, value }): (() => Step)[] => {
      if (value === 'stopping' || !this.core.isAwake(command.sessionId)) return []
      if (unwatched.includes(command.sessionId)) return [() => [command.id, { type: 'watch.disabled', now }]]
      if (running.has(command.id)) return []
      const last = this.meter.latest(command.id) ?? measured
      return [() => [command.id, { type: 'command.ended', now, measured: last }]]
    })
    this.meter.keepOnly(running)
    await this.#take(steps)
  }

  async #take(steps: readonly (() => Step)[]): Promise<void> {
    for (let at = 0; at < steps.length; at += STEPS_AT_ONCE) {
      // Each step gets a turn of the event loop to itself.
      let turn = Promise.resolve()
      const sent = steps.slice(at, at + STEPS_AT_ONCE).map((step) => {
        turn = turn.then(() => yieldTurn())
        return turn.then(() => this.watches.send(...step()))
      })
      await Promise.all(sent)
    }
  }

  async #skipSleep(): Promise<number> {
    const ms = (this.core.clock.sleptMs?.() ?? 0) - this.#sleptMs
    this.#sleptMs += ms
    const event = { type: 'machine.slept' as const, ms, now: this.core.clock.now() }
    if (ms > 0) await this.#take(this.watches.all().map(({ context }) => () => [context.command.id, event]))
    return ms
  }

  /** File operations and waits for a core cost more reads, so they are counted only where a card may need them. */
  #isWorthCounting({ command, longAt }: CommandWatchContext): boolean {
    const isNearlyLong = this.core.clock.now() >= longAt - (2 * SWEEP_MS) / command.timeScale
    return isNearlyLong && (command.search || command.shapes.length > 0)
  }

  /** The running sessions that are short of a core, while any command could be blamed for it. */
  #slowedSessions(commands: readonly RunningCommand[]): Promise<string[]> {
    const isNeeded = commands.some(({ id }) => {
      const context = this.watches.get(id)?.context
      return context?.command.search && this.#isWorthCounting(context)
    })
    const isRunning = (id: string): boolean => {
      const session = this.core.context(id)
      return session !== undefined && session.turn !== null && session.requests.length === 0
    }
    return this.tracker.slowed(isNeeded ? this.tracker.sessionIds().filter(isRunning) : [])
  }

  async #noticeCopies(bySession: readonly RunningCommand[][]): Promise<void> {
    const copies = bySession.flatMap((commands) =>
      commands.length > 1 ? findCopies(commands, LONG_MS / this.core.settings(commands[0]?.sessionId).timeScale) : [],
    )
    const seenBefore = this.#copiesSeen
    this.#copiesSeen = new Set()
    for (const { first, second, program } of copies) {
      const pair = `${first.process.pid} ${second.process.pid}`
      this.#copiesSeen.add(pair)
      const isTold = this.watches.get(first.command.id)?.context.toldCopies.includes(second.command.id)
      if (isTold || !seenBefore.has(pair)) continue
      const copy = {
        commandId: second.command.id,
        program,
        first: { pid: first.process.pid, startedAt: this.onClock(first.process.startedAt) },
        second: { pid: second.process.pid, startedAt: this.onClock(second.process.startedAt) },
      }
      await this.watches.send(first.command.id, { type: 'copy.seen', now: this.core.clock.now(), copy })
    }
  }
}
