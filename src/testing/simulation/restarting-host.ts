import type { Gate } from '../../actors/contract/ports.js'
import { parseSettings } from '../../actors/contract/settings.js'
import type { Notification, SessionView } from '../../actors/contract/views.js'
import type { Supervision } from '../../actors/host/supervise.js'
import { tasks } from '../../features/tasks/tasks.js'
import { openDataFolder } from '../../io/store/open-data-folder.js'
import { openSupervisor } from '../../supervisor.js'
import { ManualClock } from '../manual-clock.js'
import { checkQueue } from '../promises/check-task.js'
import type { BrokenPromise } from '../promises/commit.js'
import { EffectLog } from '../promises/effect-log.js'
import { PromiseWatch } from '../promises/promise-watch.js'
import type { ScenarioStep } from '../scenario.js'
import { Faults } from './faults.js'
import { OutsideWorld } from './outside-world.js'
import type { StageEngine } from './stage-engine.js'

/** How long a failed commit waits before it is tried again. */
const RETRY_MS = 1000

export interface Run extends Supervision {
  faults: Faults
}

interface HostOptions {
  dataDir: string
  settings: Record<string, unknown>
  /** By the ids that their sessions are to get, in order. */
  engines: Map<string, StageEngine>
  gate: Gate
  onNotification(notification: Notification): void
  onStart(run: Run): void
}

/** Runs one real supervisor after another on a folder, with faults in its ports, and watches the promises. */
export class RestartingHost {
  readonly clock = new ManualClock()
  readonly effects = new EffectLog()
  readonly outside = new OutsideWorld(this.effects)
  readonly #options: HostOptions
  readonly #ids: string[]
  #run: Run | undefined
  /** Of the last write that failed in an earlier run. What it left undone is repeated by a deadline, not by the restart. */
  #failedAt = -Infinity
  #watch: PromiseWatch | undefined
  #lastAtRest: SessionView[] = []

  constructor(options: HostOptions) {
    this.#options = options
    this.#ids = [...options.engines.keys()]
  }

  /** The supervisor that is up, which is started if the last one was closed or has crashed. */
  async up(step: ScenarioStep = {}): Promise<Run> {
    if (this.#run?.faults.isDead) await this.down()
    return this.#run ?? this.#start(step)
  }

  /** A supervisor writes nothing of its own when it closes, so to the store this is the same as a crash. */
  async down(): Promise<void> {
    await this.#run?.supervisor.close()
    this.#failedAt = Math.max(this.#failedAt, this.#run?.faults.failedAt ?? -Infinity)
    this.#run = undefined
  }

  /** Resolves once a supervisor is up and has nothing left to do. */
  async settle(): Promise<Run> {
    for (;;) {
      const run = await this.up()
      await run.supervisor.settled()
      run.faults.arm({})
      if (!run.faults.isDead) return run
    }
  }

  /** What was broken since the last call. `thorough` also reads every session back from the store. */
  async check({ thorough }: { thorough: boolean }): Promise<string[]> {
    const { effects, clock } = this
    const { faults, supervisor, core } = await this.settle()
    const watch = this.#watch
    if (!watch) return []
    const broken: BrokenPromise[] = await watch.checkCommits()
    effects.checkAcknowledged(watch.memories)
    if (!faults.isFailing) effects.struck()
    if (!faults.diskIsFull && faults.failedAt + RETRY_MS <= clock.now()) {
      broken.push(...watch.checkOverdue(clock.now()))
      const views = Array.from(watch.memories.values(), ({ view }) => view)
      // A session may have a cap of its own, and then there is no one figure to hold the queue to.
      if (views.every(({ settings }) => !('maxRunning' in settings)))
        for (const text of checkQueue(this.#lastAtRest, views, core.settings().maxRunning ?? Infinity))
          effects.note(`P9: ${text}`)
      this.#lastAtRest = views
      for (const [id, engine] of this.#options.engines) {
        const memory = watch.memories.get(id)
        if (memory) effects.checkAtRest(memory, engine)
        if (memory?.view.waitCall?.until || memory?.view.watches)
          await this.outside.checkAtRest(supervisor, id, clock.now(), Math.max(this.#failedAt, faults.failedAt))
        if (memory && thorough) effects.checkDemands(memory)
      }
    }
    if (thorough) broken.push(...(await watch.checkStored()))
    return [...broken.map(({ promise, text }) => `${promise}: ${text}`), ...effects.take()]
  }

  async #start(step: ScenarioStep): Promise<Run> {
    const { dataDir, settings, engines, gate, onNotification, onStart } = this.#options
    const { clock, effects } = this
    const faults = new Faults(
      () => clock.now(),
      () => void this.#run?.supervisor.close(),
    )
    const runCommand = async ({ command }: { command: string }): Promise<string> => {
      faults.effect(() => effects.ran(command))
      return 'It exited with code 0.'
    }
    const notify = (notification: Notification): void =>
      faults.effect(() => {
        effects.notified(notification)
        onNotification(notification)
      })
    effects.restarted()
    const supervision = await openSupervisor({
      dataDir,
      store: faults.wrap(openDataFolder(dataDir, { durable: false })),
      clock,
      engines: [...engines].map(([session, engine]) =>
        engine.portFor(faults, (id, isNeedless) => effects.sent(id, isNeedless, this.#watch?.memories.get(session))),
      ),
      settings: parseSettings(settings),
      gate,
      notifier: { notify },
      // No check is run: a step says how it ends.
      extensions: (core) => [
        { runCommand },
        { ...tasks(core), performTask: async () => {} },
        this.outside.extension(core, faults),
      ],
      newId: () => this.#ids.shift() ?? '',
      onProblem: (text) => void (faults.isDead || effects.note(`Bide failed: ${text}`)),
      dormant: true,
    })
    const run = (this.#run = { ...supervision, faults })
    this.#watch?.follow(run.supervisor)
    this.#watch ??= new PromiseWatch(run.supervisor)
    onStart(run)
    // A recovery waits for its commits, and no time passes in which a failed one could be tried again.
    faults.arm(step.crashAt ? { crashAt: step.crashAt } : {})
    await run.wakeAll()
    return run
  }
}
