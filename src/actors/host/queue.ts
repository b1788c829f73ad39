import { BideError, closedError } from '../contract/bide-error.js'
import type { Clock } from '../contract/ports.js'
import { deferred, type Work } from './work.js'

const RETRY_MS = 1000
/** Requests that wait for one actor. An engine awaits each of its reports, so only clients can pile them up. */
const MAX_QUEUED_JOBS = 1000

/** Of a burst, this many actors start in one turn of the event loop. In between, sockets are read and commits end. */
const WAVE = 128

/** Reads an actor, steps it and commits. It can be run again, since nothing of it acts before its commit. */
interface Job {
  run(): Promise<void>
  fail(error: unknown): void
  /** What an engine or a deadline brings is tried until the store takes it; a client is told, and can try again. */
  persistent: boolean
}

interface Line {
  jobs: Job[]
  /** Set while the first job waits to be tried again. */
  failure: BideError | null
}

/** Does each actor's jobs one at a time, in order. An actor has a line only while it has work. */
export class Queue {
  readonly #lines = new Map<string, Line>()
  readonly #retries = new Set<() => void>()
  #wave = { size: WAVE, start: Promise.resolve() }
  #isClosed = false

  constructor(
    private readonly clock: Clock,
    private readonly work: Work,
  ) {}

  enqueue<Result>(id: string, run: () => Promise<Result>, { persistent = false } = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw closedError()
      const job = { run: async () => resolve(await run()), fail: reject, persistent }
      const line = this.#lines.get(id)
      if (line?.failure && !persistent) throw line.failure
      if (line && !persistent && line.jobs.length >= MAX_QUEUED_JOBS) {
        throw new BideError(
          'limit_reached',
          `${MAX_QUEUED_JOBS} requests already wait for this session; send fewer at once.`,
        )
      }
      if (line) return void line.jobs.push(job)
      const opened = { jobs: [job], failure: null }
      this.#lines.set(id, opened)
      void this.#drain(id, opened)
    })
  }

  close(): void {
    this.#isClosed = true
    for (const wake of this.#retries) wake()
  }

  async #drain(id: string, line: Line): Promise<void> {
    // A job never runs inside the call that queued it.
    await this.work.track(this.#lines.size > WAVE ? this.#joinWave() : Promise.resolve())
    for (let job = line.jobs[0]; job; job = line.jobs[0]) {
      try {
        if (this.#isClosed) throw closedError()
        await this.work.track(job.run())
      } catch (error) {
        if (job.persistent && error instanceof BideError && error.code === 'store_failed') {
          await this.#backOff(line, error)
          continue
        }
        job.fail(error)
      }
      line.jobs.shift()
    }
    this.#lines.delete(id)
  }

  #joinWave(): Promise<void> {
    if (this.#wave.size === WAVE)
      this.#wave = { size: 0, start: this.#wave.start.then(() => new Promise(setImmediate)) }
    this.#wave.size += 1
    return this.#wave.start
  }

  async #backOff(line: Line, failure: BideError): Promise<void> {
    for (const job of line.jobs) if (!job.persistent) job.fail(failure)
    line.jobs = line.jobs.filter(({ persistent }) => persistent)
    if (this.#isClosed) return
    line.failure = failure
    const { promise, resolve } = deferred()
    const cancel = this.clock.at(this.clock.now() + RETRY_MS, resolve)
    this.#retries.add(resolve)
    await promise
    this.#retries.delete(resolve)
    cancel()
    line.failure = null
  }
}
