import { classifyTurn } from '../../detect/classify-turn.js'
import type { EngineEffect } from '../../machines/session/draft.js'
import { isCancelling } from '../../machines/session/modes.js'
import { messageOf } from '../contract/bide-error.js'
import type { Engine, EngineEvent, EngineLaunch, EngineProcess, Failure, Report } from '../contract/engine.js'
import type { SessionRecord } from '../store/session-record.js'
import type { Host } from './host.js'
import { deferred, type Deferred } from './work.js'

let firstVerdict: object | undefined

/** One process of the engine. */
interface Connection {
  process?: EngineProcess
  /** Bide has let go of it or it has ended, so what it reports no longer counts. */
  isOver: boolean
  /** Resolved to free a call that the process will never answer. */
  abandoned: Deferred
}

/** A session's hold on its engine. Its effects run one at a time, and one that is out of date does nothing. */
export class EngineLink {
  #connection: Connection | undefined
  #lane: Promise<void> = Promise.resolve()
  #queued = 0
  #reportsCommitted: Promise<void> = Promise.resolve()
  #isDetached = false

  constructor(
    private readonly host: Host,
    private readonly id: string,
    private readonly onIdle: () => void,
  ) {}

  /** Picks up the process that an earlier supervisor left. */
  pickUp({ engine: { checkpoint } }: SessionRecord): Promise<void> {
    return this.#inLane(() =>
      this.#connect('connection', (engine, launch, report) => {
        if (!engine.attach) throw new Error('The engine did not outlive the restart of Bide.')
        return engine.attach(launch, checkpoint, report)
      }),
    )
  }

  /** Ends the process that an earlier supervisor may have started and never got to record. */
  endStrays(): Promise<void> {
    return this.#inLane(async () => this.#engine()?.endStrays?.(this.host.sessions.launchOf(this.id)))
  }

  perform(effect: EngineEffect): Promise<void> {
    if (effect.type === 'engine.close' || effect.type === 'engine.stop') this.#connection?.abandoned.resolve()
    return this.#inLane(() => this.#perform(effect))
  }

  drained(): Promise<void> {
    return this.#lane
  }

  detach(): void {
    this.#isDetached = true
    this.#end()?.detach()
  }

  #inLane(task: () => Promise<void>): Promise<void> {
    this.#queued += 1
    const run = async (): Promise<void> => {
      await this.#reportsCommitted
      try {
        if (!this.#isDetached) await this.host.work.track(task())
      } catch (error) {
        if (!this.#isDetached) this.host.problem(`The engine of session ${this.id}: ${messageOf(error)}`)
      }
      // The effect leaves the outbox only after this, so that a crash cannot lose what became of it.
      await this.#reportsCommitted
      this.#queued -= 1
      this.#releaseIfIdle()
    }
    return (this.#lane = this.#lane.then(run))
  }

  async #perform(effect: EngineEffect): Promise<void> {
    const context = this.host.directory.context(this.id)
    if (!context) return
    switch (effect.type) {
      case 'engine.start':
        return context.is('engineClosed') ? undefined : this.#start()
      case 'engine.send': {
        const letter = context.mailbox.find(({ id }) => id === effect.id)
        if (letter?.state !== 'handed' || letter.attempt !== effect.attempt) return
        await this.#start()
        const { images } = letter
        return this.#call((process) => process.send({ id: effect.id, text: effect.text, ...(images && { images }) }))
      }
      case 'engine.answer':
        return this.#call((process) => process.answer(effect.request, effect.answer))
      case 'engine.withdraw':
        return this.#call(async (process) => process.withdraw?.(effect.id))
      case 'engine.interrupt':
        return isCancelling(context) ? this.#call((process) => process.interrupt()) : undefined
      case 'engine.close':
        await this.#close()
        return effect.forGood && this.host.sessions.report(this.id, [], { running: false, checkpoint: null })
      case 'engine.stop':
        return context.is('stopping') ? this.#stop(context.is('attached')) : undefined
    }
  }

  #engine(): Engine | undefined {
    const name = this.host.directory.context(this.id)?.engine
    return this.host.ports.engines.find((known) => known.name === name)
  }

  async #start(): Promise<void> {
    if (this.#connection) return
    await this.#connect('other', (engine, launch, report) => engine.start(launch, report))
    // The first verdict compiles the rules, which takes as long as two starts of Node. The agent's own start hides that.
    firstVerdict ??= classifyTurn('It is done. The tests pass.')
  }

  async #connect(
    failsAs: Failure['kind'],
    open: (engine: Engine, launch: EngineLaunch, report: Report) => Promise<EngineProcess>,
  ): Promise<void> {
    const connection: Connection = { isOver: false, abandoned: deferred() }
    this.#connection = connection
    const engine = this.#engine()
    if (!engine) {
      const name = this.host.directory.context(this.id)?.engine
      return this.#lose(
        connection,
        'missing',
        `This supervisor has no engine named ${name}; add it, or start a new session.`,
      )
    }
    try {
      const report: Report = (events, checkpoint) => this.#report(connection, events, checkpoint)
      connection.process = await open(engine, this.host.sessions.launchOf(this.id), report)
      if (connection.isOver) connection.process.detach()
    } catch (error) {
      this.#lose(connection, failsAs, messageOf(error))
    }
  }

  #report(
    connection: Connection,
    events: EngineEvent[],
    checkpoint: SessionRecord['engine']['checkpoint'] | undefined,
  ): Promise<void> {
    if (connection.isOver) return Promise.resolve()
    const running = !events.some(({ type }) => type === 'process.exited')
    const reported = this.host.sessions.report(this.id, events, {
      running,
      ...(checkpoint !== undefined && { checkpoint }),
    })
    if (running) return (this.#reportsCommitted = reported)
    const process = this.#end()
    // No effect may start a new process before the session knows that this one has ended.
    this.#reportsCommitted = reported.then(() => {
      process?.detach()
      this.#releaseIfIdle()
    })
    return reported
  }

  #lose(connection: Connection, kind: Failure['kind'], message: string): void {
    void this.#report(connection, [{ type: 'process.exited', message, failure: { kind, message } }], undefined)
  }

  async #call(call: (process: EngineProcess) => Promise<void>): Promise<void> {
    const connection = this.#connection
    if (!connection?.process) return
    try {
      await Promise.race([call(connection.process), connection.abandoned.promise])
    } catch (error) {
      if (connection.isOver) return
      await connection.process.close().catch(() => {})
      this.#lose(connection, 'connection', messageOf(error))
    }
  }

  #end(): EngineProcess | undefined {
    const connection = this.#connection
    this.#connection = undefined
    if (!connection) return undefined
    connection.isOver = true
    connection.abandoned.resolve()
    return connection.process
  }

  async #close(): Promise<void> {
    const process = this.#end()
    if (!process) return
    await process.close()
    this.#reportsCommitted = this.host.sessions.report(this.id, [], { running: false })
  }

  async #stop(isAttached: boolean): Promise<void> {
    const watch = isAttached ? undefined : this.host.extensions.find(({ endProcesses }) => endProcesses)
    try {
      for (const extension of this.host.extensions) await extension.endCommands?.(this.id)
      await watch?.endProcesses?.(this.id, () => this.#close())
    } finally {
      await this.#close().finally(() => {
        const ended = this.host.sessions.dispatchAwake(this.id, { type: 'processes.ended' }, { persistent: true })
        this.#reportsCommitted = ended.then(
          () => {},
          () => {},
        )
      })
    }
  }

  #releaseIfIdle(): void {
    if (this.#queued === 0 && !this.#connection) this.onIdle()
  }
}
