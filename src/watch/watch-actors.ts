import { messageOf } from '../actors/contract/bide-error.js'
import type { Json } from '../actors/contract/engine.js'
import type { ActorView } from '../actors/contract/views.js'
import type { Core } from '../actors/extension.js'
import { type Persisted, ROOT_ID, stepActor } from '../actors/host/step-actor.js'
import type {
  CommandWatchContext,
  CommandWatchEffect,
  CommandWatchEvent,
  Measurement,
  WatchedCommand,
} from '../machines/command-watch-types.js'
import { commandWatchMachine } from '../machines/command-watch.js'
import type { LongRunnerLog } from './command-tracker.js'

type WatchSnapshot = Persisted<CommandWatchContext>

/** A watch as it is stored, with the effects of its last step until they are done. */
interface StoredWatch {
  snapshot: WatchSnapshot
  outbox: CommandWatchEffect[]
}

const PREFIX = 'commandWatch'

/** The command watches: each step is committed, and only then acted on. One watch takes one event at a time. */
export class WatchActors {
  readonly #watches = new Map<string, { snapshot: WatchSnapshot; release(): void }>()
  readonly #lastSteps = new Map<string, Promise<unknown>>()

  constructor(
    private readonly core: Core,
    private readonly log: LongRunnerLog,
  ) {}

  restore(): void {
    for (const { key, value } of this.core.store.scan({ prefix: [PREFIX] })) {
      const id = String(key[1])
      try {
        const stored: StoredWatch = JSON.parse(value)
        // A snapshot that today's chart cannot take must fail here, and not in the middle of a sweep.
        stepActor(commandWatchMachine, id, stored, { type: 'machine.slept', ms: 0 })
        this.#keep(id, stored.snapshot)
        void this.core.track(this.#inTurn(id, () => this.#act(id, stored)).catch((error) => this.#report(id, error)))
      } catch (error) {
        this.#report(id, error)
        void this.core.track(this.core.store.commit([{ key, value: null }]).catch(() => {}))
      }
    }
  }

  get(id: string): WatchSnapshot | undefined {
    return this.#watches.get(id)?.snapshot
  }

  all(): WatchSnapshot[] {
    return [...this.#watches.values()].map(({ snapshot }) => snapshot)
  }

  /** Starts the watch from `input` if there is none. Resolves with its snapshot once the effects are done. */
  send(
    id: string,
    event: CommandWatchEvent,
    input?: { command: WatchedCommand; measured: Measurement },
  ): Promise<WatchSnapshot | undefined> {
    return this.#inTurn(id, async () => {
      const before = this.get(id)
      if (!before && !input) return undefined
      const from = before ? { snapshot: before } : { input }
      const { snapshot, emitted, trace } = stepActor<CommandWatchContext, CommandWatchEffect>(
        commandWatchMachine,
        id,
        from,
        event,
      )
      const stored: StoredWatch = { snapshot, outbox: emitted }
      await this.core.commitStep(id, trace, [{ key: [PREFIX, id], value: JSON.stringify(stored) }])
      this.#keep(id, snapshot)
      await this.#act(id, stored)
      return snapshot
    })
  }

  /** What an event would have the watch tell the agent. Nothing is changed. */
  wouldTell(id: string, event: CommandWatchEvent): Extract<CommandWatchEffect, { type: 'agent.tell' }>[] {
    const snapshot = this.get(id)
    if (!snapshot) return []
    const { emitted } = stepActor<CommandWatchContext, CommandWatchEffect>(commandWatchMachine, id, { snapshot }, event)
    return emitted.filter((effect) => effect.type === 'agent.tell')
  }

  #keep(id: string, snapshot: WatchSnapshot): void {
    const release = this.#watches.get(id)?.release
    this.#watches.set(id, { snapshot, release: release ?? (() => {}) })
    if (!release) this.#watches.set(id, { snapshot, ...this.core.adopt(id, () => this.#actorsOf(id)) })
  }

  #actorsOf(id: string): ActorView[] {
    const snapshot = this.get(id)
    if (!snapshot) return []
    const context: Json = JSON.parse(JSON.stringify(snapshot.context))
    return [
      { id: `${ROOT_ID}/${id}`, parent: ROOT_ID, machine: commandWatchMachine.id, value: snapshot.value, context },
    ]
  }

  async #act(id: string, { snapshot, outbox }: StoredWatch): Promise<void> {
    for (const effect of outbox) {
      await this.#run(effect, snapshot.context.command).catch((error) => this.#report(id, error))
    }
    const isOver = snapshot.status === 'done'
    if (isOver) {
      this.#watches.get(id)?.release()
      this.#watches.delete(id)
    }
    if (outbox.length === 0 && !isOver) return
    await this.core.store.commit([
      { key: [PREFIX, id], value: isOver ? null : JSON.stringify({ snapshot, outbox: [] }) },
    ])
  }

  async #run(effect: CommandWatchEffect, { id, sessionId, text }: WatchedCommand): Promise<void> {
    if (effect.type === 'record') return this.log.append(effect.row)
    const session = this.core.context(sessionId)
    if (!session) return
    if (effect.type === 'card.raise') {
      const card = { id, kind: 'runaway' as const, text: effect.text, command: text }
      await this.core.dispatch(sessionId, { type: 'card.raised', card })
    } else if (effect.type === 'card.clear') {
      if (session.cards.some((card) => card.id === id))
        await this.core.dispatch(sessionId, { type: 'card.cleared', id })
    } else if (session.control !== 'attached') {
      await this.core.dispatch(sessionId, effect)
    }
  }

  #report(id: string, error: unknown): void {
    this.core.problem(`The watch of command ${id} could not go on as it should: ${messageOf(error)}`)
  }

  #inTurn<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    const done = (this.#lastSteps.get(id) ?? Promise.resolve()).then(work)
    const last: Promise<unknown> = done
      .catch(() => {})
      .then(() => this.#lastSteps.get(id) === last && this.#lastSteps.delete(id))
    this.#lastSteps.set(id, last)
    return done
  }
}
