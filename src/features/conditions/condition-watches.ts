import type { WatchView } from '../../actors/contract/views.js'
import type { Core, DurableActors } from '../../actors/extension.js'
import { describeCondition } from '../../detect/wait-condition.js'
import type { Session } from '../../machines/session/modes.js'
import {
  conditionChart,
  type WatchContext,
  type WatchEffect,
  type WatchEvent,
  type WatchInput,
} from './condition-chart.js'
import { loginOf, placeOf } from './find-subject.js'
import { GitHub } from './github.js'
import { lookAtChecks } from './look-at-checks.js'
import { lookAtCommand } from './look-at-command.js'
import { lookAtReview } from './look-at-review.js'
import { lookAtSession } from './look-at-session.js'
import { lookAtUrl } from './look-at-url.js'
import { LookEnded, type Sight, type Subject, type Viewpoint } from './look.js'
import { type Waiter, Waiters, waitsOf } from './waiters.js'

/** Makes one look beyond Bide's own sessions. A simulation has its own. */
export type Look = (
  watch: WatchContext & { subject: Exclude<Subject, { kind: 'session' }> },
  from: Viewpoint,
) => Promise<Sight>

function realLook(): Look {
  const limits = new Map<string, { resetAt: number }>()
  return async ({ subject, memory, looks, failures }, from) => {
    if (subject.kind === 'command') return lookAtCommand(subject.command, from)
    if (subject.kind === 'url') return lookAtUrl(subject.url, from)
    const login = loginOf(from)
    const limit = limits.get(login) ?? { resetAt: 0 }
    limits.set(login, limit)
    const github = new GitHub(from, limit)
    if (subject.kind === 'checks') return lookAtChecks(github, subject, memory, failures)
    return lookAtReview(github, subject.pull, memory, looks === failures)
  }
}

/** Runs an actor for each condition that a session waits for, makes its looks, and tells the sessions what they found. */
export class ConditionWatches {
  readonly waiters: Waiters
  readonly #actors: DurableActors<WatchContext, WatchEvent, WatchEffect, WatchInput>
  readonly #looks = new Map<string, AbortController>()
  /** Who waited when a watch's last look began. Its result is too old for those who joined later. */
  readonly #audiences = new Map<string, Set<Waiter>>()
  /** The watches of each session that others wait for. */
  readonly #onSessions = new Map<string, Set<string>>()
  #isClosed = false

  constructor(
    private readonly core: Core,
    private readonly look: Look = realLook(),
  ) {
    this.#actors = core.durable({
      machine: conditionChart,
      noun: 'The watch',
      perform: ({ type }, watch) => (type === 'look' ? this.#look(watch) : this.#tell(watch)),
      deadline: ({ context }) => ({ dueAt: context.dueAt, event: (now) => ({ type: 'due', now }) }),
    })
    this.waiters = new Waiters(core, {
      joined: (watch) => this.#join(watch),
      emptied: (id) => {
        this.#looks.get(id)?.abort()
        for (const [session, ids] of this.#onSessions)
          if (ids.delete(id) && ids.size === 0) this.#onSessions.delete(session)
        void this.#send(id, 'left')
      },
    })
  }

  /** Takes each commit of each session. */
  follow(session: Session): void {
    this.waiters.follow(session)
    for (const id of this.#onSessions.get(session.id) ?? []) {
      // It may be at work again before a look could be made.
      const sight = lookAtSession(session)
      if (sight.outcome !== 'met') return
      this.#audiences.set(id, new Set(this.waiters.ofWatch(id)))
      void this.#send(id, 'noticed', sight)
    }
  }

  view(session: Session): WatchView[] {
    return waitsOf(session).map((one) => {
      const actor = this.waiters.ofSession(session.id).find(({ id }) => id === one.id)?.watch?.id ?? null
      const { value, context } = (actor === null ? undefined : this.#actors.get(actor)) ?? {}
      const isPolled = context && value !== 'looking' && value !== 'telling' && context.subject.kind !== 'session'
      return {
        ...one,
        what: describeCondition(one.until),
        seen: context?.sight?.saw ?? null,
        lookedAt: context?.lookedAt ?? null,
        nextLookAt: isPolled ? context.dueAt : null,
        actor,
      }
    })
  }

  close(): void {
    this.#isClosed = true
    this.waiters.close()
    for (const look of this.#looks.values()) look.abort()
  }

  async #join(watch: WatchInput): Promise<void> {
    const { id, subject } = watch
    if (subject.kind === 'session')
      this.#onSessions.set(subject.id, (this.#onSessions.get(subject.id) ?? new Set<string>()).add(id))
    // To step an actor wakes it, and a supervisor that was opened for other sessions must leave it asleep.
    if (this.#actors.get(id) && !this.#awake(id)) return
    await this.#actors.send(id, { type: 'joined', now: this.core.clock.now() }, watch)
  }

  #awake(id: string): Waiter | undefined {
    return this.waiters.ofWatch(id).find(({ sessionId }) => this.core.isAwake(sessionId))
  }

  /** If the step cannot be stored, the actor's deadline takes it up again. */
  async #send(id: string, type: Exclude<WatchEvent['type'], 'joined' | 'due'>, sight?: Sight): Promise<void> {
    const event = { type, now: this.core.clock.now(), ...(sight && { sight }) } as WatchEvent
    if (!this.#isClosed) await this.core.track(this.#actors.send(id, event).catch(() => {}))
  }

  async #look(watch: WatchContext): Promise<void> {
    const { id, subject } = watch
    if (this.#actors.get(id)?.value !== 'looking') return
    const audience = new Set(this.waiters.ofWatch(id))
    const waiter = this.#awake(id)
    if (!waiter) return this.#send(id, audience.size === 0 ? 'unwanted' : 'put off')
    const look = new AbortController()
    this.#looks.set(id, look)
    const from = { ...placeOf(this.core, waiter.sessionId), now: () => this.core.clock.now(), signal: look.signal }
    const looking =
      subject.kind === 'session'
        ? Promise.resolve(lookAtSession(this.core.context(subject.id)))
        : this.look({ ...watch, subject }, from)
    const sight = await looking
      .catch((error: unknown): Sight =>
        error instanceof LookEnded ? error.sight : { outcome: 'broken', saw: `The look failed: ${String(error)}` },
      )
      .finally(() => this.#looks.delete(id))
    if (look.signal.aborted) return this.#send(id, this.waiters.ofWatch(id).length === 0 ? 'unwanted' : 'put off')
    if (sight.outcome === 'met' || sight.outcome === 'broken') this.#audiences.set(id, audience)
    await this.#send(id, 'looked', sight)
  }

  async #tell({ id, subject, sight, memory }: WatchContext): Promise<void> {
    if (!sight) return
    const { core, waiters } = this
    const isOver = this.#actors.get(id)?.value === 'telling'
    const audience = isOver ? this.#audiences.get(id) : undefined
    const tell = (waiter: Waiter): Promise<void> =>
      isOver ? waiters.end(waiter, sight.outcome === 'met', sight.saw) : waiters.update(waiter, sight.saw)
    const told = waiters
      .ofWatch(id)
      .filter((waiter) => (audience?.has(waiter) ?? true) && (isOver || core.isAwake(waiter.sessionId)))
    const remember = (waiter: Waiter): unknown => subject.kind === 'review' && waiters.remember(waiter, memory)
    const results = await Promise.allSettled(told.flatMap((waiter) => [tell(waiter), remember(waiter)]))
    if (!isOver || results.some(({ status }) => status === 'rejected')) return
    this.#audiences.delete(id)
    await this.#send(id, 'told')
  }
}
