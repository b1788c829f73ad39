import { callsByText } from './find-call.js'
import type { ProcessEntry, ProcessTable } from './process-table.js'
import { sharingOf } from './program-kinds.js'
import type { OwnedProcess, SessionProcesses } from './session-processes.js'
import { TableReading } from './table-reading.js'

// Whose process it is. A session's record holds only what these rules admit, and only what is in it is ever signalled.

/** How long after a process was last seen its id still names its group. No system runs through its ids faster. */
const ID_TRUSTED_MS = 5 * 60_000
const MAX_ANCESTORS = 64
const TERMINAL = /^\/dev\/(pts|tty)/

const sharing = (entry: ProcessEntry, reading: TableReading): ReturnType<typeof sharingOf> =>
  sharingOf(entry.name, reading.details(entry.pid)?.argv ?? [])

/** A nested supervisor's agents carry a marker of their own, and this supervisor may itself be below an agent. */
export function isForeign(
  session: SessionProcesses,
  entry: ProcessEntry,
  reading: TableReading,
  { ownPid, isEngine }: { ownPid: number; isEngine: boolean },
): boolean {
  const { marker = null, conversations = [] } = reading.details(entry.pid) ?? {}
  if (entry.pid === ownPid) return true
  if (isEngine) return false
  if (marker !== null && marker !== (session.strayMarker ?? session.id)) return true
  // An engine that the user started may serve several conversations from one process.
  return session.attachedTo !== null && conversations.length > 0 && !conversations.includes(session.attachedTo)
}

/**
 * Spares an application or a shared server, whoever below the engine started it. What runs below one is not the
 * session's. True if this is news.
 */
export function spareIfShared(
  session: SessionProcesses,
  process: OwnedProcess,
  reading: TableReading,
  hasWindows = false,
): boolean {
  const entry = reading.find(process)
  if (!entry || process.spared || process.certain) return false
  const kind = sharing(entry, reading) ?? (hasWindows ? 'application' : undefined)
  const isBidesOwn = isToolServerOf(session, reading.details(entry.pid)?.argv ?? [])
  if (!kind || isBidesOwn) return false
  process.spared = true
  if (kind === 'application') session.lentAt = Math.min(session.lentAt ?? Infinity, entry.startedAt)
  return true
}

export function isToolServerOf({ toolServer }: SessionProcesses, argv: readonly string[]): boolean {
  return toolServer.length > 1 && argv.join(' ').endsWith(toolServer.slice(1).join(' '))
}

/** The ids of all that runs below what is spared. */
export function behindShared(processes: readonly OwnedProcess[], reading: TableReading): Set<number> {
  const servers = processes.flatMap((process) => (process.spared && reading.find(process)) || [])
  const below = reading.withDescendants(servers.flatMap((server) => reading.childrenOf(server)))
  return new Set([...below].map(({ pid }) => pid))
}

/** Says whose the orphans of one reading are. A process whose parent lives belongs where that parent does. */
export class OrphanClaims {
  /** The sessions that an orphan looks like a command of, with no proof as yet. */
  readonly doubted = new Set<string>()
  readonly #byId: Map<string, SessionProcesses>
  readonly #byConversation: Map<string | null, SessionProcesses>
  /** By the id of a process group or terminal session: whose it is, for what started up to which time. */
  readonly #groups = new Map<number | null, { session: SessionProcesses; until: number }>()
  readonly #lentAt = new Map<SessionProcesses, number>()
  readonly #sharedGroups = new Set<number | null>([null, 0, 1])

  constructor(
    private readonly sessions: readonly SessionProcesses[],
    private readonly reading: TableReading,
    private readonly table: ProcessTable,
  ) {
    this.#byId = new Map(sessions.map((session) => [session.id, session]))
    this.#byConversation = new Map(sessions.map((session) => [session.attachedTo, session]))
  }

  /** The orphans that are proven, by session. `owned` is all that is known to be some session's already. */
  async claim(owned: ReadonlySet<ProcessEntry>): Promise<Map<SessionProcesses, ProcessEntry[]>> {
    const { reading, table } = this
    const orphans = reading.orphans().filter((entry) => !owned.has(entry))
    await reading.describe([...owned, ...orphans], table)
    for (const entry of [...owned, ...orphans]) this.#noteApplication(entry)
    const own = reading.entry(table.ownPid)
    if (own) this.#sharedGroups.add(own.groupId).add(own.loginId)
    for (const session of this.sessions) this.#noteGroups(session)

    const since = Math.min(...this.sessions.map((session) => session.since ?? Infinity)) - table.startPrecisionMs
    const hidden = orphans.filter((entry) => entry.startedAt >= since && this.#hidesItsOrigin(entry))
    const kinOf = new Map(hidden.map((entry) => [entry, this.#kinOf(entry, orphans)]))
    await reading.describe(new Set([...kinOf.values()].flat()), table)

    const claimed = new Map<SessionProcesses, ProcessEntry[]>()
    for (const orphan of orphans) {
      const kin = kinOf.get(orphan)
      const session = this.#ownerOf(orphan) ?? (kin && this.#ownerOfKin(orphan, kin))
      if (session) claimed.set(session, [...(claimed.get(session) ?? []), orphan])
      else if (kin) for (const each of this.sessions) if (this.#fitsACall(each, orphan)) this.doubted.add(each.id)
    }
    return claimed
  }

  #ownerOf(entry: ProcessEntry): SessionProcesses | undefined {
    const { marker = null, surroundings = [] } = this.reading.details(entry.pid) ?? {}
    const [marked, grouped] = [this.#markedBy(entry), this.#groupedWith(entry)]
    const session = marked ?? (marker === null ? grouped : undefined)
    // It names a pane, terminal or editor that the engine was not started in, so that is where it got its marker.
    if (!session || surroundings.some((variable) => !session.surroundings?.includes(variable))) return undefined
    if (this.#isInSharedTerminal(entry)) return undefined
    if (session === grouped || sharing(entry, this.reading)) return session
    // An application hands the marker to whatever the user starts from it, so from then on that alone proves nothing.
    const lentAt = Math.min(session.lentAt ?? Infinity, this.#lentAt.get(session) ?? Infinity)
    return entry.startedAt + this.table.startPrecisionMs <= lentAt || this.#fitsACall(session, entry)
      ? session
      : undefined
  }

  /** Its terminal session was opened by a shared server, which proves more than any variable that it has or lacks. */
  #isInSharedTerminal({ loginId }: ProcessEntry): boolean {
    const leader = loginId === null ? undefined : this.reading.entry(loginId)
    const opener = leader && this.reading.entry(leader.parentPid)
    return opener !== undefined && sharing(opener, this.reading) !== undefined
  }

  #markedBy({ pid }: ProcessEntry): SessionProcesses | undefined {
    const { marker = null, conversations = [] } = this.reading.details(pid) ?? {}
    const attached = conversations.map((id) => this.#byConversation.get(id)).find(Boolean)
    return marker === null || marker === attached?.strayMarker ? attached : this.#byId.get(marker)
  }

  #groupedWith({ groupId, loginId, startedAt }: ProcessEntry): SessionProcesses | undefined {
    const groups = [groupId, loginId].flatMap((id) => (!this.#sharedGroups.has(id) && this.#groups.get(id)) || [])
    return groups.find(({ until }) => startedAt <= until)?.session
  }

  #fitsACall({ calls }: SessionProcesses, { pid, startedAt }: ProcessEntry): boolean {
    const { argv = [], callId } = this.reading.details(pid) ?? {}
    const fitting = callsByText(calls, argv, startedAt, this.table.startPrecisionMs)
    return fitting.length > 0 || calls.some(({ id }) => id === callId)
  }

  #noteApplication(entry: ProcessEntry): void {
    if (sharing(entry, this.reading) !== 'application') return
    const session = this.#markedBy(entry)
    const isEngine = session?.processes.some(({ pid, certain }) => certain && pid === entry.pid)
    if (isEngine || (session && isToolServerOf(session, this.reading.details(entry.pid)?.argv ?? []))) return
    this.#sharedGroups.add(entry.groupId).add(entry.loginId)
    if (session) this.#lentAt.set(session, Math.min(this.#lentAt.get(session) ?? Infinity, entry.startedAt))
  }

  /** An attached engine shares its terminal session with the user's own shell, and so may any group that a stranger leads. */
  #noteGroups(session: SessionProcesses): void {
    if (session.attachedTo !== null) return
    const { reading } = this
    const live = session.processes.flatMap((process) => (!process.spared && reading.find(process)) || [])
    const pids = new Set(live.map(({ pid }) => pid))
    for (const { pid, spared } of session.processes) {
      if (!spared && !reading.entry(pid))
        this.#groups.set(pid, { session, until: (session.seenAt ?? 0) + ID_TRUSTED_MS })
    }
    for (const id of live.flatMap(({ groupId, loginId }) => [groupId, loginId])) {
      if (id !== null && (pids.has(id) || !reading.entry(id))) this.#groups.set(id, { session, until: Infinity })
    }
  }

  /** macOS shows no environment of the system's own programs, nor of one that has rewritten its title. */
  #hidesItsOrigin(entry: ProcessEntry): boolean {
    const { reading } = this
    const holdsBide = [...reading.withDescendants([entry])].some(({ pid }) => pid === this.table.ownPid)
    return reading.details(entry.pid)?.hidesEnvironment === true && !sharing(entry, reading) && !holdsBide
  }

  /** Its descendants, and the other orphans of its process group with theirs. */
  #kinOf(entry: ProcessEntry, orphans: readonly ProcessEntry[]): ProcessEntry[] {
    const leader = this.reading.entry(entry.groupId)
    const isTelling = !this.#sharedGroups.has(entry.groupId) && (!leader || orphans.includes(leader))
    return [...this.reading.withDescendants(isTelling ? orphans.filter((it) => it.groupId === entry.groupId) : [entry])]
  }

  #ownerOfKin(orphan: ProcessEntry, kin: readonly ProcessEntry[]): SessionProcesses | undefined {
    const behind = this.reading.withDescendants(kin.filter((entry) => sharing(entry, this.reading)))
    const owners = new Set(kin.flatMap((entry) => (!behind.has(entry) && this.#ownerOf(entry)) || []))
    const [session] = owners
    const isYounger = orphan.startedAt + this.table.startPrecisionMs >= (session?.since ?? Infinity)
    // What holds a session's engine started that session, and not the other way round.
    const holdsEngine = kin.some(({ pid }) => session?.processes.some((it) => it.certain && it.pid === pid))
    return owners.size === 1 && isYounger && !holdsEngine ? session : undefined
  }
}

/**
 * Whether a process that carries `marker` only got it from a terminal or a shared server that an agent started.
 * The session may be another supervisor's, or long deleted, so this goes by the process's ancestors alone.
 */
export async function onlyInherits(table: ProcessTable, pid: number, marker: string): Promise<boolean> {
  for (let next = pid, step = 0; next > 1 && step < MAX_ANCESTORS; step++) {
    const reading = new TableReading(await table.list([next]), table.now())
    const entry = reading.entry(next)
    if (!entry) return false
    await reading.describe([entry], table)
    const details = reading.details(next)
    if (!details || !(details.marker === marker || details.hidesEnvironment)) return false
    const kind = next === pid ? undefined : sharing(entry, reading)
    // With no environment to go by, an application may be the one in which Bide itself was started.
    if (details.marker === marker ? kind || TERMINAL.test(details.input ?? '') : kind === 'multiplexer') return true
    next = entry.parentPid
  }
  return false
}
