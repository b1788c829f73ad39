import type { EndOwn } from '../actors/contract/ports.js'
import { MAX_COMMAND_CHARACTERS } from '../detect/command/read-command-line.js'
import { contentionMeter } from './contention-meter.js'
import { endProcesses, keyOf, type Targets } from './end-processes.js'
import { carriesText, isProgramOf } from './find-call.js'
import { behindShared, isToolServerOf, spareIfShared } from './ownership.js'
import type { ProcessEntry, ProcessTable } from './process-table.js'
import { programOf } from './program-kinds.js'
import { readSessions } from './read-sessions.js'
import { pidsOf, type RunningCommand, runningCommands, SERVER_START_UP_MS } from './running-commands.js'
import {
  type OwnedProcess,
  type SessionProcesses,
  type SessionShelf,
  type ToolCall,
  unseenSession,
} from './session-processes.js'
import { TableReading } from './table-reading.js'

export interface StartedEngine {
  sessionId: string
  pid: number
  /** For an engine that Bide did not start: its conversation, which marks its commands in place of the session's id. */
  attachedTo: string | null
  /** It reports the text of every shell command, so a process that fits none is the engine's own. */
  namesCommands: boolean
  /** The program and arguments of the tool server that Bide gave it. */
  toolServer: string[]
  /** Those of the environment that Bide gave it. */
  surroundings?: string[]
}

export interface StopResult {
  /** `failed` if every process is still there. */
  outcome: 'stopped' | 'gone' | 'partial' | 'failed'
  /** The names of the applications that were left running on purpose. */
  spared: string[]
  survivorPids: number[]
}

const DOUBT_LOOKS = 5
/** A millisecond apart. A tool server that takes longer is ended with the rest. */
const TOOL_SERVER_LOOKS = 20
/** The ended calls that wait for the next reading. Past this, the oldest loses its text. */
const MAX_CALLS = 128
const MAX_TITLE_CHARACTERS = 1000
/** Wrappers that stay alive beside the program that they run. */
const WAITING_WRAPPER = /^(timeout|time|xargs)$/

/** Knows which processes are whose. It keeps that through a restart, and signals nothing that it cannot prove. */
export class ProcessTracker {
  readonly #sessions = new Map<string, SessionProcesses>()
  readonly #stopping = new Set<string>()
  readonly #meter: ReturnType<typeof contentionMeter>
  /** Sessions whose new engine is still being looked up, and which no reading may forget meanwhile. */
  readonly #starting = new Set<StartedEngine>()
  /** Sessions that are being stopped, which a reading that finds nothing of them may not forget either. */
  readonly #ending: string[] = []
  #doubted: ReadonlySet<string> = new Set()
  #reading: TableReading | undefined
  #lastWork: Promise<unknown> = Promise.resolve()
  #nextRefresh: Promise<void> | undefined

  constructor(
    private readonly table: ProcessTable,
    private readonly shelf: SessionShelf,
  ) {
    this.#meter = contentionMeter(table)
  }

  /** Loads what an earlier supervisor knew. */
  start(): void {
    for (const session of this.shelf.load()) this.#sessions.set(session.id, session)
  }

  now(): number {
    return this.table.now()
  }

  /** The sessions that have a process. */
  sessionIds(): string[] {
    return [...this.#sessions.keys()]
  }

  knows(sessionId: string): boolean {
    return this.#sessions.has(sessionId)
  }

  hasProcesses(): boolean {
    return [...this.#sessions.values()].some(({ processes }) => processes.length > 0)
  }

  /** As of the last refresh. */
  commands(sessionId: string): RunningCommand[] {
    const session = this.#sessions.get(sessionId)
    return session ? runningCommands(session, this.#reading) : []
  }

  commandIds(sessionId: string): string[] {
    return this.#sessions.get(sessionId)?.commands.map(({ id }) => id) ?? []
  }

  engineStarted(engine: StartedEngine): Promise<void> {
    const { sessionId: id, pid, surroundings = [], ...traits } = engine
    const session: SessionProcesses = {
      id,
      calls: [],
      processes: [],
      commands: [],
      ...this.#sessions.get(id),
      ...traits,
      readyAt: null,
    }
    const kept = Object.assign(this.#sessions.get(id) ?? session, session)
    this.#sessions.set(id, kept)
    this.#starting.add(engine)
    return this.#inTurn(async () => {
      const [entry] = (await this.table.list([pid])).processes
      const details = entry && (await this.table.describe([pid])).get(pid)
      const marker = details?.marker
      kept.surroundings = [
        ...new Set([...(kept.surroundings ?? []), ...surroundings, ...(details?.surroundings ?? [])]),
      ]
      if (engine.attachedTo !== null && marker) kept.strayMarker = marker
      // An id alone is no proof: the engine may have died at once, or not be a process of this machine.
      if (entry && (engine.attachedTo !== null || marker === id || entry.parentPid === this.table.ownPid)) {
        const others = kept.processes.filter((process) => process.pid !== pid)
        kept.processes = [{ pid, start: entry.start, role: 'engine', certain: true }, ...others]
        kept.since ??= entry.startedAt
        kept.seenAt ??= this.now()
      }
    }).finally(() => {
      this.#starting.delete(engine)
      this.#keep(kept)
    })
  }

  /** What the engine started before `at` is its own. */
  engineReady(sessionId: string, at: number): void {
    const session = this.#sessions.get(sessionId)
    if (session?.readyAt !== null) return
    session.readyAt = at
    this.#keep(session)
  }

  /** `from` is the earliest that the call can have begun. */
  callStarted(sessionId: string, call: Omit<ToolCall, 'to'>): void {
    const session = this.#sessions.get(sessionId)
    if (!session || (session.namesCommands && call.command === null)) return
    const open = session.calls.find(({ id, to }) => id === call.id && to === null)
    // One character past the limit keeps a text that is too long from being judged by its start.
    const command = call.command?.slice(0, MAX_COMMAND_CHARACTERS + 1) ?? open?.command ?? null
    const title = call.title.slice(0, MAX_TITLE_CHARACTERS)
    if (open) Object.assign(open, { command, title })
    else session.calls.push({ ...call, command, title, to: null })
    if (session.calls.length > MAX_CALLS) {
      const oldestEnded = session.calls.findIndex(({ to }) => to !== null)
      session.calls.splice(Math.max(0, oldestEnded), 1)
    }
    this.#keep(session)
  }

  /** Without a `callId`, every open call. True if one that can start a process was open. */
  callEnded(sessionId: string, at: number, callId?: string): boolean {
    const session = this.#sessions.get(sessionId)
    const ending = session?.calls.filter(({ id, to }) => to === null && id === (callId ?? id)) ?? []
    for (const call of ending) call.to = at
    if (session && ending.length > 0) this.#keep(session)
    return ending.length > 0
  }

  /**
   * Reads the table once for all sessions, and for all callers that arrive before it has begun. If it rejects, nothing
   * is taken to have ended.
   */
  refresh(): Promise<void> {
    return (this.#nextRefresh ??= this.#inTurn(async () => {
      this.#nextRefresh = undefined
      const sessions = [...this.#sessions.values()].filter(
        ({ id, processes }) => processes.length > 0 || this.#ending.includes(id) || this.#isStarting(id),
      )
      if (sessions.length === 0) return
      const { reading, changed, doubted } = await readSessions(this.table, sessions, this.#stopping, this.#reading)
      this.#reading = reading
      this.#doubted = doubted
      for (const session of changed) this.#keep(session)
    }))
  }

  /** Resolves only once what it found would outlive a crash. */
  async refreshAndStore(): Promise<void> {
    await this.refresh()
    await this.shelf.written()
  }

  /** Gives undecided commands the time to show what they are, then refreshes. Returns those that ended meanwhile. */
  async decide(sessionId: string): Promise<RunningCommand[]> {
    await this.refresh()
    // `npm` hides its environment a moment before it starts the child that shows whose it is.
    for (let look = 0; look < DOUBT_LOOKS && this.#doubted.has(sessionId); look++) {
      await this.table.pause(SERVER_START_UP_MS / DOUBT_LOOKS)
      await this.refresh()
    }
    const undecided = this.commands(sessionId).filter((command) => command.undecided)
    if (undecided.length === 0) return []
    const starts = undecided.map(({ startedAt }) => startedAt)
    await this.table.pause(Math.min(SERVER_START_UP_MS, Math.max(...starts) + SERVER_START_UP_MS - this.now()) + 20)
    await this.refresh()
    const alive = pidsOf(this.#sessions.get(sessionId)?.processes ?? [])
    return undecided.filter(({ processes }) => processes.every(({ pid }) => !alive.includes(pid)))
  }

  /** A look at known ids alone: whether any of these commands has lost all of them. */
  async anyEnded(commands: readonly { sessionId: string; id: string }[]): Promise<boolean> {
    const groups = commands.map(({ sessionId, id }) => this.#members(sessionId, id).filter(({ spared }) => !spared))
    const look = new TableReading(await this.table.list(pidsOf(groups.flat())), this.now())
    return groups.some((members) => members.every((process) => look.hasEnded(process)))
  }

  /** `application` if nothing is left of it but what Stop would spare. */
  async nature({ sessionId, id }: RunningCommand): Promise<'job' | 'service' | 'application'> {
    const { processes } = await this.#targets(sessionId, this.#members(sessionId, id))
    if (processes.length === 0) return 'application'
    return (await this.table.having('listens', pidsOf(processes))).length > 0 ? 'service' : 'job'
  }

  /** Whether its processes are the very programs that its typed text names, and no others. */
  runsOnlyTyped({ sessionId, id, typed, processes }: RunningCommand): boolean {
    const command = this.#sessions.get(sessionId)?.commands.find((each) => each.id === id)
    if (typed === null || !command?.matched) return false
    return processes.every(
      ({ argv }) => carriesText(argv, typed) || isProgramOf(argv, typed) || WAITING_WRAPPER.test(programOf(argv)),
    )
  }

  fileOperations({ processes }: RunningCommand): Promise<number | null> {
    return this.table.fileOperations(pidsOf(processes))
  }

  /** Which of these sessions were short of a core since the last call. */
  slowed(sessionIds: readonly string[]): Promise<string[]> {
    return this.#meter(new Map(sessionIds.map((id) => [id, pidsOf(this.#sessions.get(id)?.processes ?? [])])))
  }

  async stop(sessionId: string, commandId: string): Promise<StopResult> {
    const members = (): OwnedProcess[] => this.#members(sessionId, commandId)
    await this.refresh()
    const before = pidsOf(members())
    if (before.length === 0) return { outcome: 'gone', spared: [], survivorPids: [] }
    this.#stopping.add(commandId)
    const survivorPids = await this.#end(sessionId, members).finally(() => this.#stopping.delete(commandId))
    const spared = members().flatMap((process) => (process.spared && this.#reading?.find(process)?.name) || [])
    const after = pidsOf(members())
    const outcome = after.length === 0 ? 'stopped' : before.every((pid) => after.includes(pid)) ? 'failed' : 'partial'
    return { outcome, spared: [...new Set(spared)], survivorPids }
  }

  /** Ends all of a session but applications, also with no record of it. Returns the ids of those that would not end. */
  stopAll(sessionId: string, surroundings: string[] = []): Promise<number[]> {
    return this.#whileEnding(sessionId, surroundings, async (session) => {
      await this.refresh()
      // A job that was born as the engine ended can be missing from one reading, or show no marker in it.
      if (session.processes.length === 0) await this.refresh()
      return this.#end(sessionId, () => session.processes)
    })
  }

  /** As `Ownership.endEngine`. Returns the ids of those that would not end. */
  endEngine(
    sessionId: string,
    pids: readonly number[],
    endOwn: EndOwn,
    surroundings: string[] = [],
  ): Promise<number[]> {
    return this.#whileEnding(sessionId, surroundings, async (session) => {
      const below = new Set<string>()
      /** The engine's helpers, and the commands that have not left its tree. */
      const members = (): OwnedProcess[] => {
        const reading = this.#reading
        const roots = session.processes.filter((process) => below.has(keyOf(process)))
        for (const entry of reading?.withDescendants(roots.flatMap((root) => reading.find(root) ?? [])) ?? [])
          below.add(keyOf(entry))
        return session.processes.filter((process) => process.role !== 'command' || below.has(keyOf(process)))
      }
      try {
        await this.#inTurn(async () => {
          for (const { pid, start } of (await this.table.list(pids)).processes) {
            const known = session.processes.find((process) => keyOf(process) === keyOf({ pid, start }))
            if (!known) session.processes.push({ pid, start, role: 'engine' })
            // A job can have inherited the engine's input.
            if (known?.role !== 'command') below.add(keyOf({ pid, start }))
          }
        })
        // Once the engine is gone, its children can no longer be told by their parent.
        await this.refreshAndStore()
      } finally {
        await endOwn(() => this.#endToolServer(session, members()))
      }
      await this.refresh()
      return this.#end(sessionId, members)
    })
  }

  async #endToolServer(session: SessionProcesses, members: OwnedProcess[]): Promise<void> {
    const servers = members.filter(({ pid }) => isToolServerOf(session, this.#reading?.details(pid)?.argv ?? []))
    await this.table.signal(servers, 'SIGTERM')
    for (let look = 0; look < TOOL_SERVER_LOOKS && servers.length > 0; look++) {
      await this.table.pause(1)
      if ((await this.table.list(pidsOf(servers))).processes.length === 0) return
    }
  }

  async #whileEnding(
    sessionId: string,
    surroundings: string[],
    end: (session: SessionProcesses) => Promise<number[]>,
  ): Promise<number[]> {
    // A crash can lose the record, but what the session left still carries its marker.
    const session = this.#sessions.get(sessionId) ?? unseenSession(sessionId, surroundings)
    if (session.attachedTo !== null) return []
    session.surroundings ??= surroundings
    this.#sessions.set(sessionId, session)
    this.#ending.push(sessionId)
    try {
      return await end(session)
    } finally {
      this.#ending.splice(this.#ending.indexOf(sessionId), 1)
      if (session.processes.length === 0) this.#keep(session)
    }
  }

  /** Every way of ending processes comes through here: Stop, the automatic stop, parking and an engine's death. */
  async #end(sessionId: string, members: () => OwnedProcess[]): Promise<number[]> {
    const findTargets = (): Promise<Targets> => this.refresh().then(() => this.#targets(sessionId, members()))
    // A signal makes orphans, and one that has dropped its marker is then known by the record alone.
    await this.shelf.written()
    const first = await this.#targets(sessionId, members())
    return first.processes.length > 0 ? pidsOf(await endProcesses(this.table, findTargets, first)) : []
  }

  #members(sessionId: string, commandId: string): OwnedProcess[] {
    return this.#sessions.get(sessionId)?.processes.filter((process) => process.commandId === commandId) ?? []
  }

  /** The members that may be signalled. Windows are costly to look for, so that is done only here. */
  async #targets(sessionId: string, members: OwnedProcess[]): Promise<Targets> {
    const windowed = await this.table.having('hasWindows', pidsOf(members))
    const [reading, session] = [this.#reading, this.#sessions.get(sessionId)]
    if (!reading || !session) return { processes: [], wholeTrees: [] }
    for (const member of members)
      if (windowed.includes(member.pid) && spareIfShared(session, member, reading, true)) this.#keep(session)
    const behind = behindShared([...session.processes, ...members], reading)
    const processes = members.filter(({ pid, spared }) => !spared && !behind.has(pid))
    const pids = new Set(pidsOf(processes))
    const isWhole = (entry: ProcessEntry): boolean => pids.has(entry.pid) && reading.childrenOf(entry).every(isWhole)
    const entries = processes.flatMap((process) => reading.find(process) ?? [])
    return { processes, wholeTrees: entries.filter((entry) => !pids.has(entry.parentPid) && isWhole(entry)) }
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#lastWork.then(work)
    this.#lastWork = done.catch(() => {})
    return done
  }

  #isStarting(id: string): boolean {
    return [...this.#starting].some(({ sessionId }) => sessionId === id)
  }

  /** Stores a session, or forgets it once it has no process. That it lent its marker stays true, and is kept. */
  #keep(session: SessionProcesses): void {
    if (session.processes.length > 0 || session.lentAt !== undefined) return this.shelf.save(session)
    if (this.#ending.includes(session.id) || this.#isStarting(session.id)) return
    this.#sessions.delete(session.id)
    this.shelf.remove(session.id)
  }
}
