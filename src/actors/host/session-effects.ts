import type { Effect } from '../../machines/session/draft.js'
import type { Sent } from '../../machines/session/events.js'
import type { TaskEffect } from '../../machines/session/task-model.js'
import { BideError } from '../contract/bide-error.js'
import { EngineLink } from './engine-link.js'
import type { Host } from './host.js'

type AgentMessage = Sent<'agent.message'>
type Of<Type extends Effect['type']> = Extract<Effect, { type: Type }>

const PERSISTENT = { persistent: true }
const NOT_RUN_AGAIN = 'Bide stopped as this command was due, so it may not have run or finished. It is not run again.'

const isForTask = (effect: Effect): effect is TaskEffect => effect.type.startsWith('task.')

/** Carries out what sessions ask for: of their engines, of each other, and of the features. */
export class SessionEffects {
  readonly #links = new Map<string, EngineLink>()

  constructor(private readonly host: Host) {}

  get engines(): number {
    return this.#links.size
  }

  /** Picks up a session's engine, reads what it wrote meanwhile, and runs the effects that were left. */
  async recover(id: string): Promise<void> {
    const { directory, ledger, outbox, sessions } = this.host
    const record = directory.record(id)
    if (!record) return ledger.commitSoon(ledger.erasing(['outbox', id]))
    const left = outbox.left(id)
    // All is queued before anything is awaited, so that older effects run before any that the reading causes.
    const pickedUp = record.engine.running ? this.#link(id).pickUp(record) : undefined
    const mayHaveStarted = left.some(({ effect }) => effect.type === 'engine.start' || effect.type === 'engine.send')
    if (!pickedUp && mayHaveStarted) void this.#link(id).endStrays()
    outbox.run(sessions, id, left, { isRepeat: true })
    await Promise.all([record.backlog.length > 0 && this.host.sessions.report(id, []), pickedUp])
  }

  /** Resolves when a session's engine has had all its effects. */
  async drained(id: string): Promise<void> {
    await this.#links.get(id)?.drained()
  }

  async deliverElsewhere(session: string, message: AgentMessage): Promise<boolean> {
    for (const extension of this.host.extensions) if (await extension.deliverElsewhere?.(session, message)) return true
    return false
  }

  close(): void {
    for (const link of this.#links.values()) link.detach()
  }

  #link(id: string): EngineLink {
    const known = this.#links.get(id)
    if (known) return known
    const link = new EngineLink(this.host, id, () => {
      if (this.#links.get(id) === link) this.#links.delete(id)
    })
    this.#links.set(id, link)
    return link
  }

  async perform(id: string, effect: Effect, isRepeat: boolean): Promise<void> {
    if (isForTask(effect)) return this.host.extensions.find(({ performTask }) => performTask)?.performTask?.(id, effect)
    if (effect.type === 'report') return this.#report(id, effect)
    if (effect.type === 'countdown.run') return this.#runCountdown(id, effect, isRepeat)
    if (effect.type !== 'notify') return this.#link(id).perform(effect)
    const { ports, extensions } = this.host
    const { notification } = effect
    await (ports.notifier
      ? ports.notifier.notify(notification)
      : Promise.all(extensions.map((one) => one.notify?.(notification))))
  }

  async #report(senderId: string, { id, to, text, replySeq }: Of<'report'>): Promise<void> {
    const sender = this.host.directory.context(senderId)?.name ?? senderId
    const message: AgentMessage = { type: 'agent.message', id, text, senderId, sender }
    try {
      await this.host.waker.wake(to)
      await this.host.sessions.dispatchAwake(to, message, PERSISTENT)
    } catch (error) {
      const isElsewhere = error instanceof BideError && error.code === 'unknown_session'
      if (isElsewhere && (await this.deliverElsewhere(to, message).catch(() => false))) return
      await this.host.sessions.dispatchAwake(senderId, { type: 'report.bounced', id, text, replySeq }, PERSISTENT)
    }
  }

  /** At most once: a command that is found in the outbox at a start may have run already. */
  async #runCountdown(id: string, { callId, command }: Of<'countdown.run'>, isRepeat: boolean): Promise<void> {
    const run = this.host.extensions.find(({ runCommand }) => runCommand)?.runCommand
    const { cwd, env } = this.host.sessions.launchOf(id)
    const { BIDE_SESSION, ...ownEnv } = env
    const result = isRepeat ? NOT_RUN_AGAIN : await run?.({ command, cwd, env: ownEnv })
    await this.host.sessions.dispatchAwake(
      id,
      { type: 'countdown.ran', callId, result: result ?? 'This supervisor runs no commands.' },
      PERSISTENT,
    )
  }
}
