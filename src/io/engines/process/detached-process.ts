import { type FSWatcher, watch } from 'node:fs'
import { rm } from 'node:fs/promises'
import { messageOf } from '../../../actors/contract/bide-error.js'
import type { Answer, EngineEvent, EngineProcess, Report, Request } from '../../../actors/contract/engine.js'
import type { Clock } from '../../../actors/contract/ports.js'
import { pause } from '../../system-clock.js'
import type { Conversation, Step } from './conversation.js'
import { describeExit, lastWords } from './describe-exit.js'
import { endRun } from './end-leftovers.js'
import { GrowingFile } from './growing-file.js'
import { InputPipe } from './input-pipe.js'
import { limitOutput, type OutputLimit } from './output-limit.js'
import { isRunning, seemsRunning } from './process-identity.js'
import type { ProcessLimits } from './process-limits.js'
import { runFiles, type RunFiles } from './run-files.js'
import type { Wire } from './translator.js'

const NEWLINE = 0x0a

/** Splits bytes at LF only, and decodes whole lines, so U+2028 and a character split between reads are safe. */
class LineSplitter {
  #parts: Buffer[] = []
  /** The length of the line that is not yet complete. */
  pendingBytes = 0

  push(chunk: Buffer): string[] {
    const end = chunk.lastIndexOf(NEWLINE)
    if (end < 0) {
      this.#parts.push(chunk)
      this.pendingBytes += chunk.length
      return []
    }
    const whole = Buffer.concat([...this.#parts, chunk.subarray(0, end)])
    this.#parts = [Buffer.from(chunk.subarray(end + 1))]
    this.pendingBytes = chunk.length - end - 1
    return whole.toString('utf8').split('\n')
  }
}

const READ_BYTES = 512 * 1024
/** Output that only shows the agent to be alive is read again after a crash, up to this much. */
const MAX_REREAD_BYTES = 8 * 1024 * 1024
/** The user waits for the answer to a withdrawal, and for the list of slash commands. */
const ANSWER_MS = 5000
const ANSWER_LOOK_MS = 20
const STDERR_TAIL_BYTES = 8192
/** Between turns the watch reports output, and an exit is no hurry. */
const IDLE_POLL_FACTOR = 5

interface ProcessHost {
  title: string
  clock: Clock
  limits: ProcessLimits
  outwaitsToolServer?: boolean
  report: Report
}

/** Follows one process through its files. Every step is committed before the next, and before its lines are written. */
export class DetachedProcess<State> implements EngineProcess {
  readonly #talk: Conversation<State>
  readonly #host: ProcessHost
  readonly #files: RunFiles
  readonly #input: InputPipe
  readonly #output: GrowingFile
  readonly #errors: GrowingFile
  readonly #lines = new LineSplitter()
  readonly #handshakeDueAt: number
  /** Settles once the engine is ready and no message waits for its commands. Calls that await it keep their order. */
  #ready: Promise<void>
  #settleReady = (): void => {}
  #steps: Promise<unknown> = Promise.resolve()
  #lookQueued = false
  /** `ending` has only its exit left to report, and `over` nothing. */
  #phase: 'live' | 'ending' | 'over' = 'live'
  #isChild = false
  #exit: string | undefined
  #watcher: FSWatcher | undefined
  #limit: OutputLimit | undefined
  /** That of the last checkpoint. */
  #committedOffset: number
  #cancelTimer = (): void => {}

  constructor(talk: Conversation<State>, host: ProcessHost) {
    this.#talk = talk
    this.#host = host
    this.#committedOffset = talk.record.offset
    this.#files = runFiles(talk.launch.folder, talk.record.runId)
    this.#input = new InputPipe(this.#files, host.clock, host.limits.stalledInputMs)
    this.#output = new GrowingFile(this.#files.output)
    this.#errors = new GrowingFile(this.#files.errors)
    this.#handshakeDueAt = host.clock.now() + host.limits.handshakeMs
    this.#ready = new Promise((resolve) => (this.#settleReady = resolve))
  }

  async begin(exited: Promise<string>): Promise<void> {
    const { translator, state, record } = this.#talk
    this.#isChild = true
    await this.#commit((wire) => {
      wire.emit({ type: 'process.started', pid: record.identity.pid })
      translator.open(state, wire)
    })
    void exited.then((how) => {
      this.#exit = how
      this.#lookSoon()
    })
    this.#watch()
    this.#lookSoon()
  }

  async rejoin(): Promise<void> {
    if (isRunning(this.#talk.record.identity)) {
      // A line that was cut in two is finished. Nothing else is written, so the agent cannot tell that Bide restarted.
      void this.#write(this.#talk.unwritten(this.#input.written))
      this.#watch()
    } else this.#exit = 'ended while Bide was not running'
    if (this.#talk.translator.isReady(this.#talk.state)) this.#settleReady()
    await this.#inOrder(() => this.#look())
  }

  async send(message: { id: string; text: string }): Promise<void> {
    this.#ready = this.#ready.then(() => this.#readWhile(() => this.#talk.awaitsCommands(message.text)))
    await this.#ready
    await this.#act((wire) => this.#talk.send(message, wire, this.#host.title))
  }

  answer(request: Request, answer: Answer): Promise<void> {
    return this.#act((wire) => this.#talk.translator.answer(this.#talk.state, request, answer, wire))
  }

  async withdraw(id: string): Promise<void> {
    const { translator, state } = this.#talk
    await this.#act((wire) => translator.withdraw?.(state, id, wire))
    await this.#readWhile(() => translator.isWithdrawing?.(state))
  }

  async #readWhile(isUnanswered: () => boolean | undefined): Promise<void> {
    const { clock } = this.#host
    const giveUpAt = clock.now() + ANSWER_MS
    while (this.#phase === 'live' && isUnanswered() && clock.now() < giveUpAt) {
      await pause(clock, ANSWER_LOOK_MS)
      await this.#inOrder(() => this.#readOutput())
    }
  }

  async interrupt(): Promise<void> {
    await this.#ready
    await this.#act((wire) => this.#talk.interrupt(wire, this.#host.limits.interruptMs))
  }

  async close(): Promise<void> {
    this.#limit?.cancel()
    this.detach()
    const { launch, record } = this.#talk
    const toolServerFirst = this.#host.outwaitsToolServer && !record.inTurn
    await endRun(launch, record.identity, this.#files, this.#host.limits.graceMs, { toolServerFirst })
    await rm(this.#files.folder, { recursive: true, force: true })
  }

  detach(): void {
    this.#phase = 'over'
    this.#watcher?.close()
    this.#limit?.handOver()
    this.#cancelTimer()
    this.#input.stop()
    this.#settleReady()
  }

  /** Output that is already there is read first, so that the translator acts on what the engine last said. */
  async #act(act: (wire: Wire) => void): Promise<void> {
    let written = Promise.resolve()
    await this.#inOrder(async () => {
      await this.#readOutput()
      ;({ written } = await this.#commit(act))
    })
    await written
  }

  #inOrder(task: () => Promise<void>): Promise<void> {
    const done = this.#steps
      .then(() => (this.#phase === 'live' ? task() : undefined))
      .catch((error) => this.#lose(`Bide lost track of ${this.#host.title}: ${messageOf(error)}.`))
      .then(() => this.#arm())
    this.#steps = done
    return done
  }

  async #commit(act: (wire: Wire) => void, { canReread = false } = {}): Promise<{ written: Promise<void> }> {
    if (this.#phase !== 'live') return { written: Promise.resolve() }
    const step = this.#talk.step({ now: this.#host.clock.now(), stderr: () => this.#stderr() }, act)
    const { offset } = this.#talk.record
    // A checkpoint holds the reply so far, so one for each of its chunks would write the square of its length.
    const isSignOfLife = step.events.length === 1 && step.events[0]?.type === 'activity' && step.lines.length === 0
    if (canReread && isSignOfLife && !step.abort) await this.#host.report(step.events)
    else {
      await this.#host.report(step.events, this.#talk.checkpoint(this.#input.written))
      this.#committedOffset = offset
    }
    const written = this.#write(step.lines)
    if (step.abort) await this.#end({ type: 'process.exited', message: step.abort.message, failure: step.abort })
    if (this.#talk.translator.isReady(this.#talk.state)) this.#settleReady()
    return { written }
  }

  async #write(lines: Step['lines']): Promise<void> {
    try {
      await Promise.all(lines.map(({ text, number }) => this.#input.write(text, number)))
    } catch (error) {
      await this.#inOrder(() => this.#lose(`Bide could not write to ${this.#host.title}: ${messageOf(error)}.`))
    }
  }

  #watch(): void {
    if (this.#phase !== 'live') return
    const { identity, offset } = this.#talk.record
    this.#limit = limitOutput(this.#files, identity, this.#host.limits.maxUnreadBytes, offset)
    try {
      this.#watcher = watch(this.#files.output, () => this.#lookSoon()).on('error', () => this.#watcher?.close())
    } catch {
      // The system is out of watches. The poll still finds the output.
    }
  }

  #arm(): void {
    this.#cancelTimer()
    if (this.#phase !== 'live') return
    const { clock, limits } = this.#host
    const { translator, state, record } = this.#talk
    const isIdle = this.#watcher && !record.inTurn && translator.isReady(state)
    const pollAt = clock.now() + limits.pollMs * (isIdle ? IDLE_POLL_FACTOR : 1)
    const dueAt = Math.min(pollAt, translator.dueAt?.(state) ?? Infinity)
    this.#cancelTimer = clock.at(dueAt, () => this.#lookSoon())
  }

  #lookSoon(): void {
    if (this.#lookQueued) return
    this.#lookQueued = true
    void this.#inOrder(() => {
      this.#lookQueued = false
      return this.#look()
    })
  }

  async #look(): Promise<void> {
    const { translator, state, record } = this.#talk
    const { title, clock, limits } = this.#host
    // Known before the read, so that a process's last words are never missed.
    const how = this.#exit ?? (this.#isChild || seemsRunning(record.identity) ? undefined : 'exited')
    const now = clock.now()
    await this.#readOutput()
    this.#errors.freeBelow(this.#errors.size() - STDERR_TAIL_BYTES)
    if (how) {
      if (this.#lines.pendingBytes > 0) await this.#translate(this.#lines.push(Buffer.from('\n')), this.#output.size())
      if (translator.flush) await this.#commit((wire) => translator.flush?.(state, wire))
      await this.#end(describeExit(title, translator, state, { how, stderr: this.#stderr() }))
    } else if (!translator.isReady(state) && now >= this.#handshakeDueAt) {
      const cause = `${title} did not answer within ${limits.handshakeMs / 1000} s${lastWords(this.#stderr())}.`
      await this.#fail(`${cause} Check that its command starts the right program, or run bide doctor.`)
    } else if (now >= (record.cancelDueAt ?? Infinity)) {
      const message = `${title} ignored a cancel for ${limits.interruptMs / 1000} s, so Bide ended it.`
      await this.#end({ type: 'turn.ended', interrupted: true }, { type: 'process.exited', message })
    } else if (now >= (translator.dueAt?.(state) ?? Infinity)) {
      await this.#commit((wire) => translator.tick?.(state, wire))
    }
  }

  /** Stops at the size that it first saw, so that a flood cannot keep a deadline or a cancel waiting. */
  async #readOutput(): Promise<void> {
    const { title, limits } = this.#host
    const size = this.#output.size()
    let position = this.#talk.record.offset + this.#lines.pendingBytes
    while (this.#phase === 'live' && position < size) {
      const chunk = this.#output.read(position, READ_BYTES)
      if (chunk.length === 0) return
      position += chunk.length
      const lines = this.#lines.push(chunk)
      if (lines.length > 0) await this.#translate(lines, position - this.#lines.pendingBytes)
      if (this.#lines.pendingBytes <= limits.maxLineBytes) continue
      const limit = `${limits.maxLineBytes / 2 ** 20} MB`
      await this.#fail(`${title} wrote a line of more than ${limit}, so Bide ended it. Send a message to go on.`)
    }
  }

  async #translate(lines: string[], offset: number): Promise<void> {
    this.#talk.record.offset = offset
    const canReread = offset - this.#committedOffset < MAX_REREAD_BYTES
    await this.#commit((wire) => lines.forEach((line) => this.#talk.readLine(line, wire)), { canReread })
    if (this.#phase === 'live') this.#output.freeBelow(this.#committedOffset)
  }

  #stderr(): string {
    return this.#errors.read(Math.max(0, this.#errors.size() - STDERR_TAIL_BYTES), STDERR_TAIL_BYTES).toString()
  }

  #lose(message: string): Promise<void> {
    return this.#end({ type: 'process.exited', message })
  }

  #fail(message: string): Promise<void> {
    return this.#end({ type: 'process.exited', message, failure: { kind: 'other', message } })
  }

  async #end(...events: EngineEvent[]): Promise<void> {
    if (this.#phase !== 'live') return
    this.#phase = 'ending'
    this.#limit?.cancel()
    await endRun(this.#talk.launch, this.#talk.record.identity, this.#files, this.#host.limits.graceMs)
    if (this.#phase !== 'ending') return
    await this.#host.report(events, this.#talk.checkpoint(Infinity))
    this.detach()
    await rm(this.#files.folder, { recursive: true, force: true }).catch(() => {})
  }
}
