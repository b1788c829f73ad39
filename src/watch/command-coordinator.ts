import { setImmediate as yieldTurn } from 'node:timers/promises'
import { messageOf } from '../actors/contract/bide-error.js'
import type { EngineLaunch } from '../actors/contract/engine.js'
import type { EndOwn } from '../actors/contract/ports.js'
import type { CommandView } from '../actors/contract/views.js'
import type { Committed, Core } from '../actors/extension.js'
import type { SessionEvent } from '../machines/session/events.js'
import type { Session } from '../machines/session/modes.js'
import { CommandStopper } from './command-stopper.js'
import { IDLE_LOOK_MS, IdleCommands } from './idle-commands.js'
import { jobEvents, wholeJob } from './job-events.js'
import type { LongRunnerLog } from './long-runner-log.js'
import { type ProcessTable, surroundingsIn } from './process-table.js'
import type { ProcessTracker } from './process-tracker.js'
import { SWEEP_MS, Sweeper } from './sweeper.js'
import { watchActors, type WatchActors } from './watch-actors.js'

/** Stop must work without it, as when the data folder has gone. */
export function launchIfReadable(core: Core, sessionId: string): EngineLaunch | undefined {
  try {
    return core.launch(sessionId)
  } catch {
    return undefined
  }
}

/** Tells the tracker of a session's engine process. */
function noteEngine(core: Core, tracker: ProcessTracker, session: Session, pid: number): Promise<void> {
  const isAttached = session.is('attached')
  const { toolServer, env = {} } = isAttached ? {} : core.launch(session.id)
  return tracker.engineStarted({
    sessionId: session.id,
    pid,
    attachedTo: isAttached ? (session.conversationId ?? session.id) : null,
    namesCommands: session.capabilities.namesCommands ?? false,
    surroundings: surroundingsIn(env),
    toolServer: toolServer ? [toolServer.command, ...toolServer.args] : [],
  })
}

/**
 * Tells the tracker when a commit's tool calls began and ended. `earliest` is the earliest that they can have begun,
 * which is long ago for what an engine wrote while no supervisor ran. True if a call ended.
 */
function noteCalls(tracker: ProcessTracker, { events, context }: Committed, earliest: number): boolean {
  const now = tracker.now()
  let hasCallEnded = false
  for (const event of events) {
    if (['ready', 'tool.started', 'turn.started', 'message.read', 'text'].includes(event.type)) {
      tracker.engineReady(context.id, Math.min(now, earliest))
    }
    if (event.type === 'tool.started') {
      tracker.callStarted(context.id, {
        id: event.id,
        title: event.summary,
        command: event.command ?? null,
        from: earliest,
      })
    }
    if (event.type === 'tool.ended') hasCallEnded = tracker.callEnded(context.id, now, event.id) || hasCallEnded
  }
  if (context.turn === null) tracker.callEnded(context.id, now)
  return hasCallEnded
}

/** Processor time is counted in hundredths of a second, so under any `timeScale` a sweep spans at least this. */
const SHORTEST_SWEEP_MS = 250
/** How long, in its own time, a tool call of a fast session sets the pace of the sweep for all. */
const OWN_PACE_MS = 120 * 60_000
/** The agent is woken seconds after its job ends, so the ids of known jobs are looked at this often. */
const JOB_POLL_MS = 1000
/** What an engine reports this soon after it was picked up, it may have written while no supervisor ran. */
const CATCH_UP_MS = 5000

type Round = 'sweep' | 'poll' | 'idle'

/** Runs the sweep and the job poll, and stands between the sessions, the tracker and the command watches. */
export class CommandCoordinator {
  readonly #watches: WatchActors
  readonly #sweeper: Sweeper
  readonly #stopper: CommandStopper
  readonly #idle: IdleCommands
  readonly #timers = new Map<Round, { dueAt: number; cancel(): void }>()
  readonly #working = new Set<Promise<unknown>>()
  readonly #enginePids = new Map<string, number>()
  readonly #withJobs = new Set<string>()
  /** For each session whose output from before this start may be unread: when it was last heard, and until when. */
  readonly #catchingUp = new Map<string, { lastHeardAt: number; until?: number }>()
  /** The sessions with a `timeScale` of their own whose open tool call may still earn a card. */
  readonly #ownScales = new Map<string, { timeScale: number; until: number }>()
  /** The sessions that may have a command that stands still. */
  readonly #withCommands = new Set<string>()
  /** When a job last kept a reply back. It may still have been starting, so the next looks come soon. */
  #keptBackAt = -Infinity
  #unsubscribe: (() => void) | undefined
  #lastProblem = ''

  constructor(
    private readonly core: Core,
    private readonly tracker: ProcessTracker,
    table: ProcessTable,
    log: LongRunnerLog,
  ) {
    this.#watches = watchActors(core, log)
    this.#sweeper = new Sweeper(core, tracker, this.#watches)
    this.#stopper = new CommandStopper(core, tracker, this.#watches, this.#sweeper)
    this.#idle = new IdleCommands(core, tracker, table, this.#watches, this.#sweeper)
  }

  start(): void {
    const { core, tracker } = this
    tracker.start()
    this.#unsubscribe = core.onCommit((committed) => this.#noteCommit(committed))
    for (const session of [...core.tagged('live')].flatMap((id) => core.context(id) ?? [])) {
      const { id, enginePid, updatedAt } = session
      this.#catchingUp.set(id, { lastHeardAt: tracker.now() - (core.clock.now() - updatedAt) })
      this.#noteWork(session)
      if (enginePid !== null && tracker.knows(id)) this.#enginePids.set(id, enginePid)
      else this.#noteProcess(session)
    }
    void this.#attempt(() => this.#stopper.carryOutDecided())
  }

  async close(): Promise<void> {
    this.#unsubscribe?.()
    this.#unsubscribe = undefined
    for (const { cancel } of this.#timers.values()) cancel()
    await Promise.allSettled(this.#working)
  }

  async commands(sessionId?: string): Promise<CommandView[]> {
    await this.tracker.refresh()
    const commands = (sessionId ? [sessionId] : this.tracker.sessionIds()).flatMap((id) => this.tracker.commands(id))
    return commands.map(({ id, sessionId: session, text, processes, leftover, startedAt, cpuMs, memoryMb }) => ({
      id,
      session,
      command: text,
      pids: processes.map(({ pid }) => pid),
      leftover,
      startedAt: Math.round(this.#sweeper.onClock(startedAt)),
      cpuShare:
        this.#sweeper.meter.latest(id)?.cpuShare ?? (cpuMs && cpuMs / Math.max(1000, this.tracker.now() - startedAt)),
      memoryMb: memoryMb && Math.round(memoryMb),
    }))
  }

  stopCommand(id: string): ReturnType<CommandStopper['stop']> {
    return this.#count(this.#stopper.stop(id))
  }

  async beforeTurnEnd(sessionId: string): Promise<SessionEvent[]> {
    if (!this.tracker.knows(sessionId)) return []
    const events = await this.#attempt(async () => {
      const notices = await this.#stopper.noticesFor(sessionId)
      const brief = await this.tracker.decide(sessionId)
      const session = this.core.context(sessionId)
      return session
        ? [...notices, ...brief.flatMap(wholeJob), ...(await jobEvents(session, this.tracker, 'turnEnd'))]
        : []
    })
    return events ?? []
  }

  async endProcesses(sessionId: string, closeEngine: () => Promise<void>): Promise<void> {
    // Once the engine is gone, its children can no longer be told by their parent.
    if (this.tracker.knows(sessionId)) await this.#attempt(() => this.tracker.refreshAndStore())
    try {
      await closeEngine()
    } finally {
      await this.#attemptEnd(sessionId, (surroundings) => this.tracker.stopAll(sessionId, surroundings))
      // Clearing a card is an event of the session, which is itself waiting for this call.
      void this.#attempt(() => this.#sweeper.closeEnded())
    }
  }

  async endEngine(sessionId: string, pids: readonly number[], endOwn: EndOwn): Promise<void> {
    let ending: Promise<void> | undefined
    const endOnce: EndOwn = (endToolServer) => (ending ??= endOwn(endToolServer))
    await this.#attemptEnd(sessionId, (surroundings) => this.tracker.endEngine(sessionId, pids, endOnce, surroundings))
    await endOnce()
  }

  #attemptEnd(sessionId: string, end: (surroundings: string[]) => Promise<number[]>): Promise<void> {
    return this.#attempt(async () => {
      const survivors = await end(surroundingsIn(launchIfReadable(this.core, sessionId)?.env ?? {}))
      if (survivors.length > 0) throw new Error(`process ${survivors.join(', ')} of session ${sessionId} would not end`)
    })
  }

  #noteCommit(committed: Committed): void {
    const { context } = committed
    this.#noteProcess(context)
    const now = this.tracker.now()
    const behind = this.#catchingUp.get(context.id)
    if (behind && now > (behind.until ??= now + CATCH_UP_MS)) this.#catchingUp.delete(context.id)
    const earliest = this.#catchingUp.get(context.id)?.lastHeardAt ?? now - (this.core.clock.now() - context.updatedAt)
    if (noteCalls(this.tracker, committed, earliest)) void this.#attempt(() => this.#look())
    this.#noteWork(context)
    if (context.keptBack.length > 0 && committed.events.some(({ type }) => type === 'turn.ended'))
      this.#keptBackAt = this.core.clock.now()
    this.#noteScale(context)
    this.#arm()
  }

  #noteWork({ id, jobs, openTools, waitCall, cards }: Session): void {
    if (jobs.some(({ found }) => found)) this.#withJobs.add(id)
    else this.#withJobs.delete(id)
    const hasCommand =
      (openTools.length > 0 && !waitCall) ||
      jobs.some(({ service }) => !service) ||
      cards.some(({ kind }) => kind === 'needs_input')
    if (hasCommand) this.#withCommands.add(id)
    else this.#withCommands.delete(id)
  }

  /** A demo session's time runs fast, and its card must not wait for the others' sweep. */
  #noteScale({ id, overrides: { timeScale }, openTools, cards }: Session): void {
    const call = openTools.at(-1)
    if (typeof timeScale === 'number' && call && !cards.some(({ kind }) => kind === 'runaway')) {
      this.#ownScales.set(id, { timeScale, until: call.at + OWN_PACE_MS / timeScale })
    } else this.#ownScales.delete(id)
  }

  #noteProcess(session: Session): void {
    const { id, enginePid: pid } = session
    if (pid === (this.#enginePids.get(id) ?? null)) return
    if (pid === null) this.#enginePids.delete(id)
    else this.#enginePids.set(id, pid)
    if (pid !== null) void this.#attempt(() => noteEngine(this.core, this.tracker, session, pid))
    else if (this.tracker.knows(id)) void this.#attempt(() => this.#look())
  }

  /** Reads the table, and passes on which jobs began and which commands ended. */
  async #look(): Promise<void> {
    await this.tracker.refresh()
    await yieldTurn()
    const sessionIds = new Set([
      ...this.#withJobs,
      ...this.tracker.sessionIds().filter((id) => this.tracker.commandIds(id).length > 0),
    ])
    const reports: Promise<void>[] = []
    for (const session of [...sessionIds].flatMap((id) => this.core.context(id) ?? [])) {
      const events =
        session.is('stopping') || !this.core.isAwake(session.id) ? [] : await jobEvents(session, this.tracker, 'other')
      if (events.length > 0) reports.push(this.core.report(session.id, events))
    }
    await Promise.all([...reports, this.#sweeper.closeEnded()])
  }

  async #sweep(): Promise<void> {
    if (this.#sweeper.watchedSessions().length === 0) return this.#sweeper.closeEnded()
    await this.#look()
    await this.#sweeper.sweep()
    await this.#stopper.carryOutDecided()
  }

  async #poll(): Promise<void> {
    const jobs = [...this.#withJobs]
      .filter((id) => this.core.isAwake(id))
      .flatMap((sessionId) =>
        (this.core.context(sessionId)?.jobs ?? []).flatMap(({ id, found }) => (found ? [{ sessionId, id }] : [])),
      )
    if (jobs.length > 0 && (await this.tracker.anyEnded(jobs))) await this.#look()
  }

  #arm(): void {
    if (!this.#unsubscribe) return
    const own = [...this.#ownScales.values()].filter(({ until }) => until > this.core.clock.now())
    const timeScale = Math.max(this.core.settings().timeScale, ...own.map((each) => each.timeScale))
    const scaled = (ms: number): number => Math.max(SHORTEST_SWEEP_MS, ms / timeScale)
    const hasProcess = (): boolean => this.tracker.hasProcesses() || this.#watches.all().length > 0
    if (this.#timers.has('sweep') || hasProcess()) this.#within('sweep', scaled(SWEEP_MS), () => this.#sweep())
    if (this.#withJobs.size > 0) this.#within('poll', JOB_POLL_MS, () => this.#poll())
    if (!this.#needsIdleLook()) return
    const idleMs = Math.min(scaled(IDLE_LOOK_MS), Math.max(JOB_POLL_MS, this.core.clock.now() - this.#keptBackAt))
    this.#within('idle', idleMs, () => this.#look().then(() => this.#idle.look()))
  }

  #needsIdleLook(): boolean {
    for (const id of this.#withCommands)
      if (this.core.settings(id).runawayCommandWatchEnabled || this.core.context(id)?.keptBack.length)
        return this.tracker.hasProcesses()
    return false
  }

  /** Sets a round's timer, or brings it forward. It counts as set until its work is done, so two never overlap. */
  #within(round: Round, delayMs: number, work: () => Promise<void>): void {
    const dueAt = this.core.clock.now() + delayMs
    const earlier = this.#timers.get(round)
    if (earlier && earlier.dueAt <= dueAt) return
    earlier?.cancel()
    const run = (): Promise<void> => {
      timer.dueAt = -Infinity
      return this.#attempt(() => work().finally(() => this.#timers.delete(round)))
    }
    const timer = { dueAt, cancel: this.core.clock.at(dueAt, run) }
    this.#timers.set(round, timer)
  }

  #count<Result>(work: Promise<Result>): Promise<Result> {
    const counted = work.finally(() => {
      this.#working.delete(counted)
      this.#arm()
    })
    this.#working.add(counted)
    return this.core.track(counted)
  }

  /** A table that cannot be read says nothing of who has ended, so the work is left for the next sweep or poll. */
  #attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const noteProblem = (error: unknown): undefined => {
      const problem = `The watch on commands failed: ${messageOf(error)}`
      if (problem !== this.#lastProblem && this.#unsubscribe) this.core.problem(problem)
      this.#lastProblem = problem
    }
    return this.#count((async () => work())().catch(noteProblem))
  }
}
