import { callsByText } from './find-call.js'
import { behindShared, isForeign, spareIfShared } from './ownership.js'
import { placeChild, type Placement, placeOrphan, tiesOf } from './place-process.js'
import type { ProcessEntry } from './process-table.js'
import type { FoundCommand, OwnedProcess, SessionProcesses } from './session-processes.js'
import type { TableReading } from './table-reading.js'

/** A command that keeps making new groups is followed by its latest ones. */
const MAX_TIES = 32
const MAX_SHOWN_ARGUMENTS = 10_001

interface Attribution {
  session: SessionProcesses
  reading: TableReading
  /** Orphans that are proven to be the session's, and are new. */
  orphans: readonly ProcessEntry[]
  /** The commands that are being stopped. */
  stopping: ReadonlySet<string>
  ownPid: number
  precisionMs: number
}

/** A command that had the call by its time alone gives way to one that fits the call's text. */
function freeCall({ commands }: SessionProcesses, callId: string): void {
  for (const command of commands) if (command.callId === callId) Object.assign(command, { callId: null, typed: null })
}

/** One walk over a session's processes, from those already known down to everything that they started. */
class Walk {
  readonly owned = new Map<number, OwnedProcess>()
  readonly #known: Map<number, OwnedProcess>
  readonly #helperTies = new Set<string>()
  hasChanged = false

  constructor(
    readonly given: Attribution,
    alive: readonly OwnedProcess[],
  ) {
    this.#known = new Map(alive.map((process) => [process.pid, process]))
  }

  isForeign(entry: ProcessEntry): boolean {
    const { session, reading, ownPid } = this.given
    const known = this.#known.get(entry.pid)
    return isForeign(session, entry, reading, { ownPid, isEngine: known?.role === 'engine' && known.certain === true })
  }

  own(entry: ProcessEntry, process: OwnedProcess): void {
    if (this.owned.has(entry.pid) || this.isForeign(entry)) return
    const known = this.#known.get(entry.pid)
    this.owned.set(entry.pid, process)
    if (known?.spared) process.spared = true
    if (spareIfShared(this.given.session, process, this.given.reading) || known?.role !== process.role)
      this.hasChanged = true
    if (process.spared) return
    if (process.role !== 'command') {
      for (const tie of tiesOf(entry, this.given.reading.details(entry.pid))) this.#helperTies.add(tie)
    } else if (known !== process || entry.groupId === entry.pid) {
      this.#noteTies(entry, process)
    }
    for (const child of this.given.reading.childrenOf(entry)) this.#ownChild(child, process)
  }

  ownAs(entry: ProcessEntry, placement: Placement): void {
    const { pid, start } = entry
    if (placement.role !== 'command') return this.own(entry, { pid, start, role: placement.role })
    const command = 'joins' in placement ? placement.joins : this.#newCommand(entry, placement)
    this.own(entry, { pid, start, role: 'command', commandId: command.id })
  }

  #ownChild(entry: ProcessEntry, parent: OwnedProcess): void {
    const { session, reading, precisionMs } = this.given
    const known = this.#known.get(entry.pid)
    if (known?.role === 'command' || known?.certain) return this.own(entry, known)
    if (parent.role === 'command') return this.own(entry, { ...parent, pid: entry.pid, start: entry.start })
    const details = reading.details(entry.pid)
    if (!details) return this.ownAs(entry, { role: known?.role ?? 'server' })
    if (this.isForeign(entry)) return
    const parentInput = reading.details(parent.pid)?.input ?? null
    this.ownAs(entry, placeChild({ session, entry, details, precisionMs }, parent, parentInput))
  }

  #newCommand(entry: ProcessEntry, placement: Extract<Placement, { matched: boolean }>): FoundCommand {
    const startMark = Math.floor(entry.startedAt / 1000).toString(36)
    const line = this.given.reading.details(entry.pid)?.argv.join(' ') ?? entry.name
    const command = {
      id: `${entry.pid}-${startMark.slice(-4)}`,
      callId: placement.call?.id ?? null,
      typed: placement.call?.command ?? null,
      firstArguments: line.slice(0, MAX_SHOWN_ARGUMENTS),
      startedAt: entry.startedAt,
      matched: placement.matched,
      mayBeServer: placement.mayBeServer,
      ties: [],
    }
    if (placement.call) freeCall(this.given.session, placement.call.id)
    this.given.session.commands.push(command)
    return command
  }

  #noteTies(entry: ProcessEntry, process: OwnedProcess): void {
    const command = this.given.session.commands.find(({ id }) => id === process.commandId)
    if (!command) return
    const ties = tiesOf(entry, this.given.reading.details(entry.pid)).filter((tie) => !this.#helperTies.has(tie))
    if (ties.every((tie) => command.ties.includes(tie))) return
    command.ties = [...new Set([...command.ties, ...ties])].slice(-MAX_TIES)
    this.hasChanged = true
  }
}

/**
 * A reading can see a process before the engine's report of its call arrives, or between its fork and its own program.
 * It then ties it to no call, or to one by its time alone. True if a command got its call.
 */
function tieLateCalls({ session, reading, precisionMs }: Attribution): boolean {
  if (session.calls.length === 0) return false
  let hasTied = false
  for (const command of session.commands.filter(({ callId, matched }) => callId === null || !matched)) {
    const first = session.processes.find(({ commandId }) => commandId === command.id)
    const argv = (first && reading.details(first.pid)?.argv) ?? []
    const call = callsByText(session.calls, argv, command.startedAt, precisionMs).find(({ id }) =>
      session.commands.every(({ callId, matched }) => callId !== id || !matched),
    )
    if (!call) continue
    freeCall(session, call.id)
    Object.assign(command, { callId: call.id, typed: call.command, matched: true, mayBeServer: false })
    hasTied = true
  }
  return hasTied
}

/** Brings a session's processes and commands up to date with a reading. True if there is something new to store. */
export function attributeSession(given: Attribution): boolean {
  const { session, reading, precisionMs } = given
  const before = session.processes
  const behind = behindShared(before, reading)
  const alive = before.filter((process) => !reading.hasEnded(process) && !behind.has(process.pid))
  const alivePids = new Set(alive.map(({ pid }) => pid))
  const walk = new Walk(given, alive)
  for (const process of alive) {
    const entry = reading.find(process)
    if (!entry) walk.owned.set(process.pid, process)
    else if (!alivePids.has(entry.parentPid) || process.role === 'command') walk.own(entry, process)
  }
  if (given.orphans.length > 0) {
    const bereaved = before.flatMap(({ pid, commandId }) => (commandId && !alivePids.has(pid) ? [commandId] : []))
    const forking = new Set([...given.stopping, ...bereaved])
    for (const entry of given.orphans.toSorted((one, other) => one.startedAt - other.startedAt)) {
      const details = reading.details(entry.pid)
      if (details && !walk.isForeign(entry))
        walk.ownAs(entry, placeOrphan({ session, entry, details, precisionMs }, forking))
    }
  }
  const shut = behindShared([...walk.owned.values()], reading)
  session.processes = [...walk.owned.values()].filter(({ pid }) => !shut.has(pid))
  const running = new Set(session.processes.map(({ commandId }) => commandId))
  session.commands = session.commands.filter(({ id }) => running.has(id) || given.stopping.has(id))
  return tieLateCalls(given) || walk.hasChanged || session.processes.length !== before.length
}
