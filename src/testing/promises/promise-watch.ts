import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Bide } from '../../actors/contract/api.js'
import { MAX_PAGE } from '../../actors/contract/params.js'
import type { Settings } from '../../actors/contract/settings.js'
import type { BideEvent, Row, SessionView, Step } from '../../actors/contract/views.js'
import { checkCommit } from './check-commit.js'
import { checkStored } from './check-stored.js'
import { type BrokenPromise, type Memory, remember } from './commit.js'

const USUAL_MISSED_STEPS = 8
/** How long a commit that is on disk may take to be published, before its rows count as lost. */
const PUBLISH_MS = 5000
const LOOK_EVERY_MS = 20

type SeenStep = Pick<Step, 'seq' | 'at' | 'event'>

/** A commit that was caught up on has no steps. */
interface Published {
  session: SessionView
  rows: Row[]
  steps: SeenStep[]
  settings: Settings | undefined
}

/**
 * Each commit that is caught up on shows the session as it stands now, so together they are one. That state can also
 * be the one of a commit which is on disk and has yet to be published.
 */
function joinMissed(commits: Published[]): Published[] {
  const joined: Published[] = []
  for (const commit of commits) {
    const last = joined.at(-1)
    if (last?.steps.length === 0 && (commit.steps.length === 0 || isDeepStrictEqual(last.session, commit.session))) {
      const rows = [...last.rows, ...commit.rows].sort((first, second) => first.seq - second.seq)
      Object.assign(last, commit, { rows, steps: [] })
    } else joined.push(commit)
  }
  return joined
}

/** Collects what a supervisor publishes, through restarts, and puts it to the rules. */
export class PromiseWatch {
  readonly #memories = new Map<string, Memory>()
  readonly #lastSteps = new Map<string, number>()
  readonly #unchecked = new Map<string, Published[]>()
  #bide: Bide
  #settings: Settings | undefined
  #seq: number | undefined
  #cancels: (() => void)[] = []

  constructor(bide: Bide) {
    this.#bide = bide
    this.follow(bide)
  }

  follow(bide: Bide): void {
    this.close()
    this.#bide = bide
    this.#settings = undefined
    this.#cancels = [
      bide.subscribe((event) => this.#take(event), this.#seq === undefined ? {} : { after: this.#seq }),
      bide.watchSteps(({ owner, seq, at, event }) =>
        this.#unchecked.get(owner)?.at(-1)?.steps.push({ seq, at, event }),
      ),
    ]
  }

  close(): void {
    for (const cancel of this.#cancels.splice(0)) cancel()
  }

  /** The sessions as of the last check. */
  get memories(): ReadonlyMap<string, Memory> {
    return this.#memories
  }

  hasNews(id: string): boolean {
    return this.#unchecked.has(id)
  }

  /** Checks each commit that was published since the last call. */
  async checkCommits(): Promise<BrokenPromise[]> {
    const current = (this.#settings ??= (await this.#bide.settings()).values)
    for (let waitedMs = 0; waitedMs < PUBLISH_MS && this.#awaitsRows(); waitedMs += LOOK_EVERY_MS)
      await delay(LOOK_EVERY_MS)
    const unchecked = [...this.#unchecked].map(([id, commits]) => [id, joinMissed(commits)] as const)
    this.#unchecked.clear()
    const broken: BrokenPromise[] = []
    for (const [id, commits] of unchecked) {
      for (const [index, { session, rows, steps: seen, settings = current }] of commits.entries()) {
        const memory = this.#memories.get(id)
        const steps = seen.length > 0 || !memory ? seen : await this.#missedSteps(session, commits[index + 1])
        this.#lastSteps.set(id, steps.at(-1)?.seq ?? this.#lastSteps.get(id) ?? 0)
        const events = steps.map(({ event }) => event)
        if (!memory) this.#memories.set(id, remember(session))
        else
          broken.push(
            ...checkCommit(memory, { after: session, rows, events, settings: { ...settings, ...session.settings } }),
          )
      }
    }
    return broken
  }

  /** A deadline from before `instant` should have fired. */
  checkOverdue(instant: number): BrokenPromise[] {
    return [...this.#memories].flatMap(([sessionId, { view }]) => {
      const [next] = view.next
      const text = `The ${next?.kind} deadline has passed, and nothing happened.`
      return next && next.dueAt <= instant ? [{ promise: 'P2' as const, sessionId, text }] : []
    })
  }

  async checkStored(): Promise<BrokenPromise[]> {
    const broken: BrokenPromise[] = []
    for (const memory of this.#memories.values()) broken.push(...(await checkStored(this.#bide, memory)))
    return broken
  }

  /** Whether a catch-up shows a session that is ahead of its rows, as it does while a commit has yet to be published. */
  #awaitsRows(): boolean {
    return [...this.#unchecked].some(([id, commits]) => {
      const last = commits.at(-1)
      const known = this.#memories.get(id)?.view.rowCount ?? 0
      if (last?.steps.length !== 0 || last.session.rowCount <= known) return false
      return !commits.some(({ rows }) => rows.some(({ seq }) => seq === last.session.rowCount))
    })
  }

  async #missedSteps({ id, updatedAt }: SessionView, next: Published | undefined): Promise<SeenStep[]> {
    const from = this.#lastSteps.get(id) ?? 0
    const to = next?.steps[0]?.seq ?? Infinity
    const since = this.#memories.get(id)?.view.updatedAt ?? 0
    const read = (limit: number): Promise<Step[]> =>
      this.#bide.history({ owner: id, limit, ...(to < Infinity && { before: to }) })
    const few = await read(USUAL_MISSED_STEPS)
    const steps = (few[0]?.seq ?? 0) > from + 1 ? await read(MAX_PAGE) : few
    return steps.filter(({ seq, at }) => seq > from && at >= since && at <= updatedAt)
  }

  #take(event: BideEvent): void {
    if ('seq' in event) this.#seq = event.seq
    if (event.type === 'settings') this.#settings = event.settings
    if (event.type === 'removed') this.#forget(event.id)
    if (event.type === 'snapshot') {
      for (const id of [...this.#memories.keys(), ...this.#unchecked.keys()]) this.#forget(id)
      for (const view of event.sessions.items) this.#memories.set(view.id, remember(view))
    }
    if (event.type !== 'session') return
    const { session, rows } = event
    const commits = this.#unchecked.get(session.id) ?? []
    this.#unchecked.set(session.id, commits)
    commits.push({ session, rows, steps: [], settings: this.#settings })
  }

  #forget(id: string): void {
    for (const known of [this.#memories, this.#lastSteps, this.#unchecked]) known.delete(id)
  }
}

/** A real timer on a busy machine is late, but not by this much. */
const LATE_TIMER_MS = 10_000

export interface PromiseChecker {
  /**
   * Gives every promise that was broken since the checker began. It checks each commit that was published, and then
   * reads the sessions back, so a session that changes during the call is read back by the next one.
   */
  check(): Promise<BrokenPromise[]>
  /** Goes on with the supervisor that took the last one's place. A client that reconnects by itself needs no call. */
  follow(bide: Bide): void
  close(): void
}

/** Checks the promises on a supervisor or a client, from what it publishes. It changes nothing. */
export function watchPromises(first: Bide): PromiseChecker {
  const watch = new PromiseWatch(first)
  const broken = new Map<string, BrokenPromise>()
  let bide = first
  return {
    async check() {
      // Whatever was committed before this answer has been published before it.
      const { now } = await bide.status()
      const inCommits = await watch.checkCommits()
      const atRest = [...watch.checkOverdue(now - LATE_TIMER_MS), ...(await watch.checkStored())]
      await bide.status()
      for (const one of [...inCommits, ...atRest.filter(({ sessionId }) => !watch.hasNews(sessionId))])
        broken.set(JSON.stringify(one), one)
      return [...broken.values()]
    },
    follow: (next) => watch.follow((bide = next)),
    close: () => watch.close(),
  }
}
