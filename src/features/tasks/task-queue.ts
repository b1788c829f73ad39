import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Write } from '../../actors/contract/ports.js'
import { type Obstacle, resultOf } from '../../actors/contract/task-views.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Committed, Core } from '../../actors/extension.js'
import type { Spending } from './spending.js'

/** Under a session's id, or under `BUDGET`, those that are queued behind it. */
const BEHIND = 'taskBehind'
const BUDGET = 'budget'
const RETRY_MS = 1000

function alarmFor({ id, name, why }: Obstacle, capUsd: number | null): string {
  if (id === BUDGET)
    return `Today's sessions have cost maxDailyUsd ($${capUsd}), so the queue waits until midnight; raise it with \`bide config set maxDailyUsd N\`.`
  const cure =
    why === 'failed' || why === 'stopped'
      ? `send ${name} a message, and they start once it succeeds`
      : 'withdraw them with `bide stop`, and start them anew'
  return `${name} ${why === 'failed' ? why : `was ${why}`}, so the sessions after it stay queued; ${cure}.`
}

/**
 * Starts queued sessions, oldest first. All that it knows is in the store's indexes, so starting one costs the same
 * however many wait, and it acts only on a commit, a change of settings or midnight.
 */
export class TaskQueue {
  /** Queued sessions whose obstacles may have changed. */
  readonly #toReview = new Set<string>()
  /** What those behind a session were last told of it. */
  readonly #toldOf = new Map<string, string>()
  /** Obstacles whose inbox item left the queue with the session that carried it. */
  readonly #unheard = new Set<string>()
  #mayHaveQueued = true
  #pass: Promise<void> = Promise.resolve()
  #isPassDue = false
  #cancelTimer = (): void => {}
  #isClosed = false

  constructor(
    private readonly core: Core,
    private readonly spending: Spending,
  ) {}

  writesFor({ id, status, task }: SessionView): Write[] {
    if (!task) return []
    const isQueued = status === 'queued'
    if (!isQueued && task.startedAt === null) this.#handOnAlarm(id)
    const isSpent = task.obstacles.some((obstacle) => obstacle.id === BUDGET)
    const entry = (first: string, isThere: boolean): Write[] => {
      const key = [BEHIND, first, id]
      return isThere === (this.core.store.get(key) !== undefined) ? [] : [{ key, value: isThere ? '' : null }]
    }
    return [...task.after.flatMap((first) => entry(first, isQueued)), ...entry(BUDGET, isSpent)]
  }

  committed(commit: Committed): void {
    if (!this.#mayHaveQueued && !commit.context.is('queued')) return
    const { view, events } = commit
    if (view.status === 'queued') {
      this.#mayHaveQueued = true
      if (!events.some(({ type }) => type === 'queue.told')) this.#toReview.add(view.id)
    }
    this.changed(view.id, view)
  }

  /** A session has changed or gone, here or on another host. */
  changed(id: string, view?: SessionView): void {
    if (!this.#mayHaveQueued) return
    const news = view ? `${resultOf(view)} ${view.name}` : 'deleted'
    if (this.#toldOf.get(id) !== news) {
      const followers = this.#behind(id)
      for (const follower of followers) this.#toReview.add(follower)
      if (view && followers.length > 0) this.#toldOf.set(id, news)
    }
    void this.advance()
  }

  /** After a start, when the last commits may not have been acted on. */
  reviewAll(): void {
    for (const { key } of this.core.store.scan({ prefix: [BEHIND] })) this.#toReview.add(String(key[2]))
    void this.advance()
  }

  reviewBudget(): Promise<void> {
    for (const id of this.#behind(BUDGET)) this.#toReview.add(id)
    return this.advance()
  }

  /** Resolves when all that can start now has. One pass runs at a time, so no slot is given twice. */
  advance(): Promise<void> {
    if (this.#isPassDue) return this.#pass
    this.#isPassDue = true
    const pass = async (): Promise<void> => {
      this.#isPassDue = false
      while (!this.#isClosed && (await this.#moveOne()));
    }
    return (this.#pass = this.core.track(this.#pass.then(pass).catch((error: unknown) => this.#noteFailure(error))))
  }

  close(): void {
    this.#isClosed = true
    this.#cancelTimer()
  }

  #handOnAlarm(leaving: string): void {
    const { item, task } = this.core.context(leaving) ?? {}
    for (const { id, why } of (item && task?.obstacles) || []) {
      const heir = why === 'unfinished' ? undefined : this.#behind(id).find((other) => other !== leaving)
      if (heir === undefined) continue
      this.#unheard.add(id)
      this.#toReview.add(heir)
    }
  }

  #noteFailure(error: unknown): void {
    if (this.#isClosed) return
    if (!(error instanceof BideError)) this.core.problem(`The queue could not go on: ${messageOf(error)}`)
    this.#wakeAt(this.core.clock.now() + RETRY_MS, () => this.reviewAll())
  }

  #wakeAt(dueAt: number, wake: () => unknown): void {
    this.#cancelTimer()
    this.#cancelTimer = this.core.clock.at(dueAt, wake)
  }

  #behind(id: string): string[] {
    return Array.from(this.core.store.scan({ prefix: [BEHIND, id] }), ({ key }) => String(key[2]))
  }

  /** False if there was nothing to do. */
  async #moveOne(): Promise<boolean> {
    const { core } = this
    for (const id of this.#toReview) {
      this.#toReview.delete(id)
      if (core.isAwake(id)) await this.#review(id)
    }
    const next = this.#nextReady()
    if (next === undefined) {
      const [anyQueued] = core.store.scan({ prefix: ['tag', 'status:queued'], limit: 1 })
      this.#mayHaveQueued = anyQueued !== undefined
      if (!anyQueued) this.#toldOf.clear()
      return false
    }
    if (await this.#review(next)) return true
    if (core.store.count(['tag', 'slot']) >= (core.settings(next).maxRunning ?? Infinity)) return false
    const { view } = await core.dispatch(next, { type: 'queue.admitted' })
    return view.status !== 'queued'
  }

  #nextReady(): string | undefined {
    for (const { value: id } of this.core.store.scan({ prefix: ['tag', 'ready'] })) if (this.core.isAwake(id)) return id
    return undefined
  }

  /** Tells a queued session what it waits for. False if it knew. */
  async #review(id: string): Promise<boolean> {
    const { core, spending } = this
    const session = core.context(id)
    if (!session?.is('queued') || !session.task) return false
    const known = session.task.obstacles
    const obstacles = session.task.after.flatMap((first): Obstacle[] => {
      const view = core.view(first) ?? core.findElsewhere(first)
      // One that is deleted after it has succeeded is no obstacle, since it can have had no unmerged work.
      if (!view) return known.filter((old) => old.id === first).map((old) => ({ ...old, why: 'deleted' }))
      const why = resultOf(view)
      return why === 'succeeded' ? [] : [{ id: first, name: view.name, why }]
    })
    const { maxDailyUsd } = core.settings(id)
    if (obstacles.length === 0 && maxDailyUsd !== null && spending.todayUsd() >= maxDailyUsd) {
      obstacles.push({ id: BUDGET, name: 'maxDailyUsd', why: 'spent' })
      this.#wakeAt(spending.tomorrow, () => this.reviewBudget())
    }
    const news = obstacles.find(
      (one) => one.why !== 'unfinished' && (this.#unheard.delete(one.id) || !this.#isKnown(one)),
    )
    if (!news && JSON.stringify(obstacles) === JSON.stringify(known)) return false
    await core.dispatch(id, { type: 'queue.told', obstacles, ...(news && { alarm: alarmFor(news, maxDailyUsd) }) })
    return true
  }

  /** The first session to hear of an obstacle tells the user, for all that are behind it. */
  #isKnown({ id, why }: Obstacle): boolean {
    for (const { key } of this.core.store.scan({ prefix: [BEHIND, id] })) {
      const { obstacles = [] } = this.core.context(String(key[2]))?.task ?? {}
      if (obstacles.some((known) => known.id === id && known.why === why)) return true
    }
    return false
  }
}
