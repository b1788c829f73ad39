import type { Core } from '../actors/extension.js'
import { deservesCard, hasRunLong, LONG_MS, mayStopAutomatically } from '../machines/command-watch-rules.js'
import type { CommandWatchContext, Measurement, WatchedCommand } from '../machines/command-watch-types.js'
import { CommandMeter } from './command-meter.js'
import type { CommandTracker, RunningCommand } from './command-tracker.js'
import { findCopies } from './find-copies.js'
import type { WatchActors } from './watch-actors.js'
import { watchedCommand } from './watched-command.js'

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
    private readonly tracker: CommandTracker,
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
    await this.tracker.yieldTurn()
    const sleptMs = await this.#skipSleep()
    const bySession = this.watchedSessions().map((id) => this.tracker.commands(id))
    const commands = bySession.flat()
    const measuredAt = this.tracker.now()
    const slowed = await this.#slowedSessions(commands)
    let autoStops = 0
    const steps: (() => Step)[] = []
    for (const command of commands) {
      const context = this.watches.get(command.id)?.context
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
        turn = turn.then(() => this.tracker.yieldTurn())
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
