import { type Actor, type AnyActorRef, createActor, fromCallback, type InspectionEvent } from 'xstate'
import { rootMachine, type RunnerEvent } from '../../machines/root.js'
import { BideError, closedError } from '../contract/bide-error.js'
import type { Clock } from '../contract/clock.js'
import { deferred } from './deferred.js'
import { ROOT_ID } from './step-actor.js'
import type { Work } from './work.js'

const RETRY_MS = 1000
/** Requests that wait for one session. An engine awaits each of its reports, so only clients can pile them up. */
const MAX_QUEUED_JOBS = 1000
/** XState copies the table of children at each spawn and stop, so past this many a runner serves several sessions. */
const MAX_RUNNERS = 8

/** Reads a session, steps it and commits. It can be run again, since nothing of it acts before its commit. */
interface Job {
  run(): Promise<void>
  fail(error: unknown): void
  /** What an engine or a deadline brings is tried until the store takes it; a client is told, and can try again. */
  persistent: boolean
}

interface Queue {
  jobs: Job[]
  /** Set while the first job waits to be tried again. */
  failure: BideError | null
}

/** The root actor and its runners. A runner exists while a session of its has work, and does each one's in order. */
export class Runners {
  readonly root: Actor<typeof rootMachine>
  readonly #clock: Clock
  readonly #work: Work
  readonly #queues = new Map<string, Queue>()
  readonly #runners = new Map<string, AnyActorRef>()
  readonly #retries = new Set<() => void>()
  #isClosed = false

  constructor(clock: Clock, work: Work, inspect?: (event: InspectionEvent) => void) {
    this.#clock = clock
    this.#work = work
    const runner = fromCallback<RunnerEvent, { id: string }>(({ input, self, receive, sendBack }) => {
      let serving = 0
      const unload = (): void => {
        if ((serving -= 1) > 0) return
        this.#runners.delete(input.id)
        sendBack({ type: 'runner.idle', id: input.id })
      }
      const serve = ({ id }: { id: string }): void => {
        serving += 1
        void this.#drain(id, unload)
      }
      this.#runners.set(input.id, self)
      receive(serve)
      serve(input)
    })
    // Runners come and go with every event, so an inspector sees their sessions instead.
    const inspectRoot = (seen: InspectionEvent): void => {
      const actor = seen.actorRef as AnyActorRef
      if (actor._parent || ('event' in seen && seen.event.type.startsWith('runner.'))) return
      if (seen.type === '@xstate.actor') actor.sessionId = ROOT_ID
      if (seen.type !== '@xstate.action') inspect?.({ ...seen, rootId: ROOT_ID })
    }
    this.root = createActor(rootMachine.provide({ actors: { runner } }), {
      id: ROOT_ID,
      ...(inspect && { inspect: inspectRoot }),
    })
    this.root.start()
  }

  get loaded(): number {
    return this.#queues.size
  }

  enqueue<Result>(id: string, run: () => Promise<Result>, { persistent = false } = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw closedError()
      const job = { run: async () => resolve(await run()), fail: reject, persistent }
      const queue = this.#queues.get(id)
      if (queue?.failure && !persistent) throw queue.failure
      if (queue && !persistent && queue.jobs.length >= MAX_QUEUED_JOBS) {
        throw new BideError(
          'limit_reached',
          `${MAX_QUEUED_JOBS} requests already wait for this session; send fewer at once.`,
        )
      }
      if (queue) return void queue.jobs.push(job)
      this.#queues.set(id, { jobs: [job], failure: null })
      this.#load(id)
    })
  }

  /** Asks the root whether a session that threw gets another try. */
  mayRestart(id: string): boolean {
    let gaveUp = this.#isClosed
    const listening = this.root.on('session.giveUp', () => (gaveUp = true))
    this.root.send({ type: 'session.threw', id, now: this.#clock.now() })
    listening.unsubscribe()
    return !gaveUp
  }

  close(): void {
    this.#isClosed = true
    for (const wake of this.#retries) wake()
    this.root.send({ type: 'close' })
  }

  #load(id: string): void {
    const [oldest] = this.#runners.size >= MAX_RUNNERS ? this.#runners.values() : []
    const runner = this.#runners.get(id) ?? oldest
    if (runner) runner.send({ type: 'runner.serve', id } satisfies RunnerEvent)
    else this.root.send({ type: 'runner.needed', id })
  }

  async #drain(id: string, unload: () => void): Promise<void> {
    const queue = this.#queues.get(id)
    // The root is still in the transition that made this runner.
    await this.#work.track(Promise.resolve())
    for (let job = queue?.jobs[0]; queue && job; job = queue.jobs[0]) {
      try {
        if (this.#isClosed) throw closedError()
        await this.#work.track(job.run())
      } catch (error) {
        if (job.persistent && error instanceof BideError && error.code === 'store_failed') {
          await this.#backOff(queue, error)
          continue
        }
        job.fail(error)
      }
      queue.jobs.shift()
    }
    this.#queues.delete(id)
    if (!this.#isClosed) unload()
  }

  async #backOff(queue: Queue, failure: BideError): Promise<void> {
    for (const job of queue.jobs) if (!job.persistent) job.fail(failure)
    queue.jobs = queue.jobs.filter(({ persistent }) => persistent)
    if (this.#isClosed) return
    queue.failure = failure
    const { promise, resolve } = deferred()
    const cancel = this.#clock.at(this.#clock.now() + RETRY_MS, resolve)
    this.#retries.add(resolve)
    await promise
    this.#retries.delete(resolve)
    cancel()
    queue.failure = null
  }
}
