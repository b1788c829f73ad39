import type { Sent } from '../../machines/session/events.js'
import type { Effect } from '../../machines/session/session.js'
import { BideError, messageOf } from '../contract/bide-error.js'
import { erase } from '../store/ledger.js'
import type { Dispatcher } from './dispatcher.js'
import { EngineLink } from './engine-link.js'
import { launchOf } from './launch-of.js'
import type { OutboxEntry, Runtime } from './runtime.js'

type AgentMessage = Sent<'agent.message'>
type Of<Type extends Effect['type']> = Extract<Effect, { type: Type }>
/** Takes up a session that an earlier supervisor left, unless that is done. */
type Wake = (id: string) => Promise<unknown> | undefined

const PERSISTENT = { persistent: true }
const NOT_RUN_AGAIN = 'Bide stopped as this command was due, so it may not have run or finished. It is not run again.'

/** Runs the effects of each commit, and strikes them from the store when they are done. A repeat is harmless. */
export class Outbox {
  readonly #runtime: Runtime
  readonly #dispatcher: Dispatcher
  readonly #wake: Wake
  readonly #links = new Map<string, EngineLink>()
  #isClosed = false

  constructor(runtime: Runtime, dispatcher: Dispatcher, wake: Wake) {
    this.#runtime = runtime
    this.#dispatcher = dispatcher
    this.#wake = wake
  }

  get engines(): number {
    return this.#links.size
  }

  /** The sessions that an earlier supervisor left with effects to run. */
  owners(): string[] {
    return [
      ...new Set(Array.from(this.#runtime.ledger.store.scan({ prefix: ['outbox'] }), ({ key }) => String(key[1]))),
    ]
  }

  /** Picks up a session's engine, reads what it wrote meanwhile, and runs the effects that were left. */
  async recover(id: string): Promise<void> {
    const { directory, ledger } = this.#runtime
    const record = directory.record(id)
    if (!record) return ledger.commitSoon(ledger.erasing(['outbox', id]))
    const left = [...ledger.store.scan({ prefix: ['outbox', id] })].flatMap(({ key, value }) => {
      const effect = ledger.parse<Effect>(key, value)
      return effect ? [{ key, effect }] : []
    })
    // All is queued before anything is awaited, so that older effects run before any that the reading causes.
    const pickedUp = record.engine.running ? this.#link(id).pickUp(record) : undefined
    const mayHaveStarted = left.some(({ effect }) => effect.type === 'engine.start' || effect.type === 'engine.send')
    if (!pickedUp && mayHaveStarted) void this.#link(id).endStrays()
    this.run(id, left, { isRepeat: true })
    await Promise.all([record.backlog.length > 0 && this.#dispatcher.report(id, []), pickedUp])
  }

  run(id: string, entries: OutboxEntry[], { isRepeat = false } = {}): void {
    for (const { key, effect } of entries) {
      if (this.#isClosed) return
      const strike = (): void => void (this.#isClosed || this.#runtime.ledger.commitSoon([erase(key)]))
      this.#perform(id, effect, isRepeat).then(strike, (error: unknown) => {
        if (!this.#isClosed) this.#runtime.problem(`Session ${id} could not ${effect.type}: ${messageOf(error)}`)
        strike()
      })
    }
  }

  /** Resolves when a session's engine has had all its effects. */
  async drained(id: string): Promise<void> {
    await this.#links.get(id)?.drained()
  }

  async deliverElsewhere(session: string, message: AgentMessage): Promise<boolean> {
    for (const extension of this.#runtime.extensions)
      if (await extension.deliverElsewhere?.(session, message)) return true
    return false
  }

  close(): void {
    this.#isClosed = true
    for (const link of this.#links.values()) link.detach()
  }

  #link(id: string): EngineLink {
    const known = this.#links.get(id)
    if (known) return known
    const link = new EngineLink(this.#runtime, this.#dispatcher, id, () => {
      if (this.#links.get(id) === link) this.#links.delete(id)
    })
    this.#links.set(id, link)
    return link
  }

  async #perform(id: string, effect: Effect, isRepeat: boolean): Promise<void> {
    if (effect.type === 'report') return this.#report(id, effect)
    if (effect.type === 'countdown.run') return this.#runCountdown(id, effect, isRepeat)
    if (effect.type !== 'notify') return this.#link(id).perform(effect)
    const { ports, extensions } = this.#runtime
    const { notification } = effect
    await (ports.notifier
      ? ports.notifier.notify(notification)
      : Promise.all(extensions.map((one) => one.notify?.(notification))))
  }

  async #report(senderId: string, { id, to, text, replySeq }: Of<'report'>): Promise<void> {
    const sender = this.#runtime.directory.context(senderId)?.name ?? senderId
    const message: AgentMessage = { type: 'agent.message', id, text, senderId, sender }
    try {
      await this.#wake(to)
      await this.#dispatcher.dispatch(to, message, PERSISTENT)
    } catch (error) {
      const isElsewhere = error instanceof BideError && error.code === 'unknown_session'
      if (isElsewhere && (await this.deliverElsewhere(to, message).catch(() => false))) return
      await this.#dispatcher.dispatch(senderId, { type: 'report.bounced', id, text, replySeq }, PERSISTENT)
    }
  }

  /** At most once: a command that is found in the outbox at a start may have run already. */
  async #runCountdown(id: string, { callId, command }: Of<'countdown.run'>, isRepeat: boolean): Promise<void> {
    const run = this.#runtime.extensions.find(({ runCommand }) => runCommand)?.runCommand
    const { cwd, env } = launchOf(this.#runtime, id)
    const { BIDE_SESSION, ...ownEnv } = env
    const result = isRepeat ? NOT_RUN_AGAIN : await run?.({ command, cwd, env: ownEnv })
    await this.#dispatcher.dispatch(
      id,
      { type: 'countdown.ran', callId, result: result ?? 'This supervisor runs no commands.' },
      PERSISTENT,
    )
  }
}
