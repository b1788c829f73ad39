import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { WatchView } from '../../actors/contract/views.js'
import type { Key, Write } from '../../actors/contract/ports.js'
import type { Core } from '../../actors/extension.js'
import { fingerprint } from '../../io/digest.js'
import type { Session } from '../../machines/session/modes.js'
import type { WatchInput } from './condition-chart.js'
import { findSubject, isWatchable, type Watchable } from './find-subject.js'
import type { Memory } from './look.js'

const RETRY_MS = 1000

/** A session's wait for a condition. The session's own record says that it exists, and all else here follows that. */
export interface Waiter {
  sessionId: string
  /** That of the `wait` call, or of the user's watch. */
  id: string
  by: 'agent' | 'user'
  until: Watchable
  /** What its condition was pinned to. It is stored, since `HEAD` moves on. */
  watch?: WatchInput & { key: string }
}

interface Listener {
  joined(watch: WatchInput): Promise<unknown>
  /** The last waiter of a watch has gone. */
  emptied(watchId: string): void
}

const pinKey = ({ sessionId, id }: Pick<Waiter, 'sessionId' | 'id'>): Key => ['condition', sessionId, 'pin', id]
const memoryKey = (sessionId: string, key: string): Key => ['condition', sessionId, 'memory', key]

/** All that a session waits for, be it watched by an actor or not. */
export function waitsOf({ waitCall, watches }: Session): Pick<WatchView, 'id' | 'until' | 'by'>[] {
  const ofAgent = waitCall?.until ? [{ id: waitCall.callId, until: waitCall.until, by: 'agent' as const }] : []
  return [...ofAgent, ...watches.map(({ id, until }) => ({ id, until, by: 'user' as const }))]
}

function waitersOf(session: Session): Waiter[] {
  const allowed = waitsOf(session).filter(({ by }) => by === 'user' || !session.is('askingToWatch'))
  return allowed.flatMap(({ id, until, by }) => (isWatchable(until) ? { sessionId: session.id, id, until, by } : []))
}

/** Knows which sessions wait on which watch. */
export class Waiters {
  readonly #bySession = new Map<string, Waiter[]>()
  readonly #byWatch = new Map<string, Set<Waiter>>()
  readonly #timers = new Map<Waiter, () => void>()
  /** One condition is pinned at a time, so that a thousand sessions do not start a thousand `git`s at once. */
  #pinning: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly core: Core,
    private readonly listener: Listener,
  ) {}

  ofSession(sessionId: string): Waiter[] {
    return this.#bySession.get(sessionId) ?? []
  }

  ofWatch(watchId: string): Waiter[] {
    return [...(this.#byWatch.get(watchId) ?? [])]
  }

  /** Brings a session's waiters up to date with its record. */
  follow(session: Session): void {
    const [old, wanted] = [this.ofSession(session.id), waitersOf(session)]
    const current = wanted.map((waiter) => old.find(({ id }) => id === waiter.id) ?? waiter)
    if (current.length > 0) this.#bySession.set(session.id, current)
    else this.#bySession.delete(session.id)
    for (const waiter of old) if (!current.includes(waiter)) this.#leave(waiter)
    for (const waiter of current) if (!old.includes(waiter)) this.#arrive(waiter)
  }

  /** Tells a session how its wait has ended. Rejects if that could not be stored. */
  async end({ sessionId, id, by }: Waiter, met: boolean, saw: string): Promise<void> {
    await this.core.dispatch(
      sessionId,
      by === 'user'
        ? { type: 'watch.ended', id, met, saw }
        : { type: met ? 'wait.met' : 'wait.failed', callId: id, saw },
    )
  }

  /** Keeps the last sight in the session, which says it if the time runs out. */
  async update({ sessionId, id, by }: Waiter, saw: string): Promise<void> {
    const session = this.core.context(sessionId)
    const known = by === 'user' ? session?.watches.find((watch) => watch.id === id) : session?.waitCall
    if (known?.seen === saw) return
    await this.core.dispatch(
      sessionId,
      by === 'user' ? { type: 'watch.seen', id, saw } : { type: 'wait.seen', callId: id, saw },
    )
  }

  /** Has the session's next wait on the same subject go on from here, so that nothing between the two is missed. */
  async remember({ sessionId, watch }: Waiter, memory: Memory): Promise<void> {
    const write = watch && { key: memoryKey(sessionId, watch.key), value: JSON.stringify(memory) }
    if (write && this.core.store.get(write.key) !== write.value) await this.core.store.commit([write])
  }

  /** The writes that remove all that is kept for a session. */
  forget(sessionId: string): Write[] {
    return Array.from(this.core.store.scan({ prefix: ['condition', sessionId] }), ({ key }) => ({ key, value: null }))
  }

  close(): void {
    for (const cancel of this.#timers.values()) cancel()
    this.#bySession.clear()
  }

  #isCurrent(waiter: Waiter): boolean {
    return this.ofSession(waiter.sessionId).includes(waiter)
  }

  #arrive(waiter: Waiter): void {
    const pinned = this.core.store.get(pinKey(waiter))
    if (pinned) this.#enlist(waiter, JSON.parse(pinned))
    void this.core.track(this.#join(waiter))
  }

  #enlist(waiter: Waiter, watch: NonNullable<Waiter['watch']>): void {
    waiter.watch = watch
    this.#byWatch.set(watch.id, (this.#byWatch.get(watch.id) ?? new Set<Waiter>()).add(waiter))
  }

  async #join(waiter: Waiter): Promise<void> {
    try {
      const watch = waiter.watch ?? (await this.#pin(waiter))
      if (!watch || !this.#isCurrent(waiter)) return
      this.#enlist(waiter, watch)
      const { key, ...input } = watch
      await this.listener.joined(input)
    } catch {
      // The store has failed, which its own report says.
      if (this.#isCurrent(waiter))
        this.#timers.set(
          waiter,
          this.core.clock.at(this.core.clock.now() + RETRY_MS, () => this.core.track(this.#join(waiter))),
        )
    }
  }

  /** Undefined if the condition cannot be watched, and the session has then been told why. */
  async #pin(waiter: Waiter): Promise<Waiter['watch']> {
    const { core } = this
    const { sessionId, until } = waiter
    const finding = this.#pinning.then(() => findSubject(core, sessionId, until))
    this.#pinning = finding.catch(() => {})
    const found = await finding.catch((error: unknown) =>
      error instanceof BideError ? error.message : `It failed: ${messageOf(error)}`,
    )
    if (!this.#isCurrent(waiter)) return undefined
    if (typeof found === 'string') return void (await this.end(waiter, false, found))
    const { subject, key } = found
    const memory: Memory = JSON.parse(core.store.get(memoryKey(sessionId, key)) ?? 'null')
    const { timeScale } = core.settings(sessionId)
    const watch = { id: `${subject.kind}-${fingerprint(key, memory, timeScale)}`, subject, memory, timeScale, key }
    await core.store.commit([{ key: pinKey(waiter), value: JSON.stringify(watch) }])
    return watch
  }

  #leave(waiter: Waiter): void {
    this.#timers.get(waiter)?.()
    this.#timers.delete(waiter)
    // A pin that stays behind is never read again, and goes with its session.
    void this.core.track(this.core.store.commit([{ key: pinKey(waiter), value: null }]).catch(() => {}))
    const watchId = waiter.watch?.id ?? ''
    const others = this.#byWatch.get(watchId)
    if (!others?.delete(waiter) || others.size > 0) return
    this.#byWatch.delete(watchId)
    this.listener.emptied(watchId)
  }
}
