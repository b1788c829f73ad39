import type { Listing, ProcessDetails, ProcessEntry, ProcessIdentity, ProcessTable } from './process-table.js'

/** A process this young may still be between its fork and its own program, so its details are read again. */
const SETTLING_MS = 2000
const ADOPTS_ORPHANS = /^(systemd|launchd|init|tini|dumb-init|docker-init|catatonit|Relay\(.*)$/

interface Described {
  start: string
  name: string
  settled: boolean
  details: ProcessDetails
}

/** One listing, indexed, with the details of the processes that were asked about. */
export class TableReading {
  readonly #entries = new Map<number, ProcessEntry>()
  readonly #children = new Map<number, ProcessEntry[]>()
  readonly #unreadable: Set<number>
  readonly #described = new Map<number, Described>()

  /** Details carry over from `previous`, as they cost several reads and hardly change. */
  constructor(
    listing: Listing,
    readonly at: number,
    previous?: TableReading,
  ) {
    this.#unreadable = new Set(listing.unreadable)
    for (const entry of listing.processes) {
      this.#entries.set(entry.pid, entry)
      const siblings = this.#children.get(entry.parentPid)
      if (siblings) siblings.push(entry)
      else this.#children.set(entry.parentPid, [entry])
      const described = previous && previous.#described.get(entry.pid)
      if (described?.start === entry.start) this.#described.set(entry.pid, described)
    }
  }

  entry(pid: number): ProcessEntry | undefined {
    return this.#entries.get(pid)
  }

  /** The entry of that very process, and not of another that has its id now. */
  find({ pid, start }: ProcessIdentity): ProcessEntry | undefined {
    const entry = this.#entries.get(pid)
    return entry?.start === start ? entry : undefined
  }

  hasEnded(process: ProcessIdentity): boolean {
    return !this.find(process) && !this.#unreadable.has(process.pid)
  }

  /** One older than its parent was listed under an earlier holder of that id, or was adopted. */
  childrenOf(parent: ProcessEntry): ProcessEntry[] {
    return this.#children.get(parent.pid)?.filter((child) => child.startedAt >= parent.startedAt) ?? []
  }

  withDescendants(roots: Iterable<ProcessEntry>): Set<ProcessEntry> {
    const all = new Set(roots)
    // A set's iterator also visits what is added on the way.
    for (const entry of all) for (const child of this.childrenOf(entry)) all.add(child)
    return all
  }

  /** The processes whose parent has ended, so that the system gave them another. */
  orphans(): ProcessEntry[] {
    return [...this.#children].flatMap(([parentPid, children]) => {
      const parent = this.#entries.get(parentPid)
      if (!parent) return parentPid === 1 ? children : []
      if (parentPid === 1 || ADOPTS_ORPHANS.test(parent.name)) return children
      // A child is born into its parent's terminal session, and can leave it only for one of its own.
      return children.filter(({ pid, loginId }) => loginId !== parent.loginId && loginId !== pid)
    })
  }

  details(pid: number): ProcessDetails | undefined {
    return this.#described.get(pid)?.details
  }

  async describe(entries: Iterable<ProcessEntry>, table: ProcessTable): Promise<void> {
    const stale: ProcessEntry[] = []
    for (const entry of entries) {
      const described = this.#described.get(entry.pid)
      if (!described?.settled || described.name !== entry.name) stale.push(entry)
    }
    if (stale.length === 0) return
    const found = await table.describe(stale.map(({ pid }) => pid))
    for (const { pid, start, name, startedAt } of stale) {
      const details = found.get(pid)
      if (details) this.#described.set(pid, { start, name, details, settled: this.at - startedAt > SETTLING_MS })
    }
  }
}
