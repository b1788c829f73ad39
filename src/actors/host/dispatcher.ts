import type { SessionEvent } from '../../machines/session/events.js'
import { BideError, messageOf } from '../contract/bide-error.js'
import type { EngineEvent } from '../contract/engine.js'
import type { Committed } from '../extension.js'
import { keys } from '../store/keys.js'
import { erase } from '../store/ledger.js'
import { deadlinesIn, type SessionRecord } from '../store/session-record.js'
import { Adviser } from './adviser.js'
import type { Runtime } from './runtime.js'
import { SessionChange } from './session-change.js'

const HAS_RECEIPT = new Set<SessionEvent['type']>(['user.send', 'agent.message', 'agent.tell', 'report.bounced'])
/** More than this in one go means a deadline that its own event does not clear. */
const MAX_DEADLINES_AT_ONCE = 50

const bearsOnJobs = ({ type }: EngineEvent): boolean => /^(tool|job|process)\./.test(type)

/** The three ways into a session: a request, its engine's report, and its deadlines. */
export class Dispatcher {
  readonly #runtime: Runtime
  readonly #adviser: Adviser

  constructor(runtime: Runtime) {
    this.#runtime = runtime
    this.#adviser = new Adviser(runtime)
  }

  /** `event` may be made from the session as it stands when its turn comes. A repeated message commits nothing. */
  dispatch(
    id: string,
    given: SessionEvent | ((change: SessionChange) => SessionEvent),
    options?: { persistent: boolean },
  ): Promise<Committed> {
    const { runners } = this.#runtime
    const run = async (): Promise<Committed> => {
      const change = SessionChange.of(this.#runtime, id)
      const event = typeof given === 'function' ? given(change) : given
      if (!this.#takeReceipt(change, event)) return change.unchanged()
      const refusal = change.applyOrSetAside(event)
      if (refusal === null) return change.commit()
      if (refusal !== 'setAside') throw new BideError(refusal.code, refusal.message)
      const { view } = await change.commit()
      throw new BideError('internal', view.inbox?.text ?? `Bide failed on "${event.type}"; report this as a bug.`)
    }
    return runners.enqueue(id, run, options)
  }

  /** Commits an engine's events with its checkpoint. It never rejects. */
  async report(id: string, events: EngineEvent[], engine?: Partial<SessionRecord['engine']>): Promise<void> {
    let unread = events
    const run = async (): Promise<void> => {
      for (let more = true; more;) {
        const change = SessionChange.of(this.#runtime, id)
        Object.assign(change.record.engine, engine)
        change.record.backlog = await this.#applyReported(change, [...change.record.backlog, ...unread])
        await change.commit()
        unread = []
        more = change.record.backlog.length > 0
      }
    }
    await this.#runtime.runners.enqueue(id, run, { persistent: true }).catch((error: unknown) => this.#note(id, error))
  }

  /** Fires every deadline of a session that has passed. `indexedAt` is where the index has it. */
  async fire(id: string, indexedAt: number): Promise<void> {
    const { runners, clock, startedAt, directory, ledger } = this.#runtime
    const run = async (): Promise<void> => {
      if (!directory.record(id)) return ledger.commit([erase(keys.due(indexedAt, id))])
      const change = SessionChange.of(this.#runtime, id)
      if (change.record.dueAt !== indexedAt) change.writes.push(erase(keys.due(indexedAt, id)))
      for (let fired = 0; ; fired += 1) {
        const [next] = deadlinesIn(change.record.snapshot)
        if (!next || next.dueAt > clock.now()) break
        const event: SessionEvent = { type: `due.${next.kind}`, ...(next.dueAt < startedAt && { missed: true }) }
        if (fired > 2 * MAX_DEADLINES_AT_ONCE) throw new Error(`its ${next.kind} deadline does not clear`)
        if (next.kind === 'droppedSignal') await this.#findJobs(change)
        if (fired === MAX_DEADLINES_AT_ONCE) change.setAside(event, 'its deadline does not clear')
        else change.applyOrSetAside(await this.#adviser.advise(change, event))
      }
      await change.commit()
    }
    await runners.enqueue(id, run, { persistent: true }).catch((error: unknown) => this.#giveUp(id, indexedAt, error))
  }

  /** Applies events until a turn's end that must wait for those before it to be committed. Returns the rest. */
  async #applyReported(change: SessionChange, events: EngineEvent[]): Promise<EngineEvent[]> {
    const isWatched = this.#runtime.extensions.some(({ beforeTurnEnd }) => beforeTurnEnd)
    let isUncommitted = false
    for (const [index, event] of events.entries()) {
      if (event.type === 'turn.ended' && !event.interrupted && isWatched) {
        if (isUncommitted) return events.slice(index)
        await this.#findJobs(change)
      }
      isUncommitted ||= bearsOnJobs(event)
      change.applyOrSetAside(await this.#adviser.advise(change, event))
    }
    return []
  }

  async #findJobs(change: SessionChange): Promise<void> {
    const { id } = change.context
    for (const extension of this.#runtime.extensions) {
      const found = await extension.beforeTurnEnd?.(id).catch((error: unknown) => this.#note(id, error))
      for (const event of found ?? []) if (this.#takeReceipt(change, event)) change.applyOrSetAside(event)
    }
  }

  /** False for a message that the session has had before. */
  #takeReceipt(change: SessionChange, event: SessionEvent): boolean {
    if (!HAS_RECEIPT.has(event.type) || !('id' in event) || event.id === undefined) return true
    const key = keys.receipt(change.context.id, event.id)
    if (this.#runtime.ledger.store.get(key) !== undefined) return false
    change.writes.push({ key, value: '' })
    return true
  }

  /** Resolves once the deadline has left the index. Until then the timer would fire it again, and starve the commit. */
  async #giveUp(id: string, indexedAt: number, error: unknown): Promise<void> {
    const { directory, ledger, runners } = this.#runtime
    if (error instanceof BideError) this.#note(id, error)
    else directory.quarantine(id, messageOf(error))
    const unindex = (): Promise<void> => ledger.commit([erase(keys.due(indexedAt, id))])
    await runners.enqueue(id, unindex, { persistent: true }).catch((cause: unknown) => this.#note(id, cause))
  }

  #note(id: string, error: unknown): undefined {
    const isExpected = error instanceof BideError && (error.code === 'closed' || error.code === 'unknown_session')
    if (!isExpected) this.#runtime.problem(`Session ${id}: ${messageOf(error)}`)
  }
}
