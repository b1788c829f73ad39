import { closeSync, constants, existsSync, openSync, readFileSync, writeSync } from 'node:fs'
import type { Clock } from '../../../actors/contract/ports.js'
import { platform } from '../../platform.js'
import { pause } from '../../system-clock.js'
import type { RunFiles } from './run-files.js'

const LONGEST_RETRY_MS = 50
const TALLY_WIDTH = 32

/** Writes lines to an engine's FIFO in order, and never blocks the event loop. */
export class InputPipe {
  /** How many lines the engine was given. It is also kept in a file, so that a restart does not repeat one. */
  written: number
  /** How much of the next line it was given. A broken line ends Claude Code, so a restart goes on from here. */
  #partBytes: number
  readonly #files: RunFiles
  readonly #clock: Clock
  readonly #stalledMs: number
  #queue = Promise.resolve()
  #stopped = false

  constructor(files: RunFiles, clock: Clock, stalledMs: number) {
    this.#files = files
    this.#clock = clock
    this.#stalledMs = stalledMs
    const tally = existsSync(files.written) ? readFileSync(files.written, 'latin1').split(' ') : []
    this.written = Number(tally[0]) || 0
    this.#partBytes = Number(tally[1]) || 0
  }

  /** `number` counts lines from 1. Resolves too if the engine is gone, and rejects if it stops reading. */
  write(line: string, number: number): Promise<void> {
    this.#queue = this.#queue.then(async () => {
      if (number > this.written) await this.#pour(Buffer.from(`${line}\n`), number)
    })
    return this.#queue
  }

  stop(): void {
    this.#stopped = true
  }

  async #pour(bytes: Buffer, number: number): Promise<void> {
    let offset = this.#partBytes
    let movedAt = this.#clock.now()
    while (!this.#stopped) {
      const count = this.#writeSome(bytes.subarray(offset), number)
      if (count === 'gone') return
      offset += count
      if (offset === bytes.length) return
      if (count > 0) {
        movedAt = this.#clock.now()
        continue
      }
      const idleMs = this.#clock.now() - movedAt
      if (idleMs > this.#stalledMs) throw new Error(`it has not read its input for ${this.#stalledMs / 1000} s`)
      await pause(this.#clock, Math.min(1 + idleMs, LONGEST_RETRY_MS))
    }
  }

  #writeSome(bytes: Buffer, number: number): number | 'gone' {
    const opened: number[] = []
    try {
      const fifo = openSync(this.#files.input, constants.O_WRONLY | constants.O_NONBLOCK)
      opened.push(fifo)
      // Opened beforehand: a kill between the two writes repeats bytes, so nothing else may stand between them.
      const tally = openSync(this.#files.written, constants.O_WRONLY | constants.O_CREAT, 0o600)
      opened.push(tally)
      const count = writeSync(fifo, bytes.subarray(0, platform.fifoWriteBytes))
      this.#partBytes = count === bytes.length ? 0 : this.#partBytes + count
      if (count === bytes.length) this.written = number
      writeSync(tally, `${this.written} ${this.#partBytes}`.padEnd(TALLY_WIDTH), 0)
      return count
    } catch (error) {
      const code = error instanceof Error && 'code' in error ? error.code : undefined
      if (code === 'EAGAIN') return 0
      if (code === 'ENXIO' || code === 'EPIPE') return 'gone'
      throw error
    } finally {
      for (const fd of opened) closeSync(fd)
    }
  }
}
