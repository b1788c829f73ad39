import { z } from 'zod'
import type { EngineEvent, EngineLaunch, Failure, Json } from '../../../actors/contract/engine.js'
import { commandIn, refuseCommand } from '../slash-command.js'
import { identitySchema } from './process-identity.js'
import type { Translator, Wire } from './translator.js'

/** All that a later supervisor needs to pick up a process. */
export const checkpointSchema = z.object({
  format: z.literal(1),
  runId: z.string().regex(/^[\w-]+$/),
  identity: identitySchema,
  /** Where the first line that was not yet translated begins. */
  offset: z.number(),
  /** How many lines were ever queued for the engine, and the last of them, which may not be written yet. */
  queued: z.number(),
  outbox: z.array(z.string()),
  /** The latest messages that this process was given. */
  given: z.array(z.object({ id: z.string(), read: z.boolean() })),
  inTurn: z.boolean(),
  /** When a turn that was cancelled must have ended. */
  cancelDueAt: z.number().optional(),
  state: z.unknown(),
})

export type Checkpoint = z.infer<typeof checkpointSchema>

/** Only the last send can be repeated after a crash, so a short memory is enough. */
const REMEMBERED_MESSAGES = 64
const MAX_UNKNOWN_CHARS = 16_384
/** A program that floods its output with noise must not flood the transcript. */
const MAX_UNKNOWN_PER_STEP = 100

const CANCELLED_UNASKED: EngineEvent = {
  type: 'failed',
  failure: {
    kind: 'other',
    message: "The agent's turn was cancelled, and not through Bide; a hook can do that. Send a message to go on.",
  },
}

export interface Step {
  events: EngineEvent[]
  lines: { number: number; text: string }[]
  abort?: Failure
}

/** A translator with its state, and the bookkeeping that every protocol shares. It does no I/O. */
export class Conversation<State> {
  constructor(
    readonly translator: Translator<State>,
    readonly state: State,
    readonly record: Checkpoint,
    readonly launch: EngineLaunch,
  ) {}

  step(world: Pick<Wire, 'now' | 'stderr'>, act: (wire: Wire) => void): Step {
    const step: Step = { events: [], lines: [] }
    let unknown = 0
    act({
      launch: this.launch,
      runId: this.record.runId,
      ...world,
      emit: (...events) => {
        for (const told of events) {
          const isUnasked = told.type === 'turn.ended' && told.interrupted && this.record.cancelDueAt === undefined
          const event = isUnasked ? CANCELLED_UNASKED : told
          if (event.type === 'unknown' && ++unknown > MAX_UNKNOWN_PER_STEP) continue
          if (event.type === 'activity' && step.events.at(-1)?.type === 'activity') continue
          this.#follow(event)
          step.events.push(event)
        }
      },
      write: (message) => {
        const text = JSON.stringify(message)
        this.record.outbox.push(text)
        step.lines.push({ number: ++this.record.queued, text })
      },
      abort: (failure) => void (step.abort ??= failure),
    })
    return step
  }

  readLine(line: string, wire: Wire): void {
    const text = line.trim()
    if (text === '') return
    try {
      if (text.startsWith('{') && this.translator.read(this.state, JSON.parse(text), wire)) return
    } catch {
      // Broken JSON, or a known message in a shape that the translator does not know.
    }
    const cut = text.length > MAX_UNKNOWN_CHARS
    wire.emit({ type: 'unknown', raw: cut ? `${text.slice(0, MAX_UNKNOWN_CHARS)}… (${text.length} characters)` : text })
  }

  /** Whether a message is a slash command, and the agent has yet to list its own. */
  awaitsCommands(text: string): boolean {
    return !!this.translator.commands && !this.translator.commands(this.state) && commandIn(text) !== undefined
  }

  send(message: { id: string; text: string }, wire: Wire, title: string): void {
    if (this.record.given.some(({ id }) => id === message.id)) return
    const name = this.translator.commands && commandIn(message.text)
    const known = this.translator.commands?.(this.state) ?? []
    if (name && !known.includes(name))
      return wire.emit(...refuseCommand(message.id, { title, name, known, inTurn: this.record.inTurn }))
    this.record.given = [...this.record.given.slice(1 - REMEMBERED_MESSAGES), { id: message.id, read: false }]
    this.record.inTurn = true
    this.translator.send(this.state, message, wire)
  }

  interrupt(wire: Wire, withinMs: number): void {
    if (!this.record.inTurn) return
    this.record.cancelDueAt ??= wire.now + withinMs
    this.translator.interrupt(this.state, wire)
  }

  /** The lines that were committed and are not among the first `written`. */
  unwritten(written: number): Step['lines'] {
    const first = this.record.queued - this.record.outbox.length + 1
    const lines = this.record.outbox.map((text, index) => ({ number: first + index, text }))
    return lines.filter(({ number }) => number > written)
  }

  /** A copy, since the state changes again before the commit. */
  checkpoint(written: number): Json {
    this.record.outbox = this.unwritten(written).map(({ text }) => text)
    return JSON.parse(JSON.stringify({ ...this.record, state: this.state }))
  }

  #follow(event: EngineEvent): void {
    const { record } = this
    if (event.type === 'turn.started') record.inTurn = true
    if (event.type === 'message.read') for (const given of record.given) given.read ||= given.id === event.id
    if (event.type === 'message.withdrawn') record.given = record.given.filter(({ id }) => id !== event.id)
    if (event.type !== 'turn.ended' && event.type !== 'failed') return
    record.inTurn = false
    record.cancelDueAt = undefined
    // What a broken turn left unread may rightly be sent again.
    if (event.type === 'failed' || event.interrupted) record.given = record.given.filter(({ read }) => read)
  }
}
