import { EventEmitter, once } from 'node:events'
import type {
  Answer,
  Engine,
  EngineCapabilities,
  EngineEvent,
  EngineLaunch,
  EngineProcess,
  Json,
  Report,
} from '../../actors/contract/engine.js'
import { systemClock } from '../../io/system-clock.js'

/** What the agent's model does next: end its turn with these words, or run a shell command. */
export type ModelMove = { say: string } | { shell: string; background?: boolean }

/** Stands in for the model. `heard` is all that it was given in this call: the instructions and the conversation. */
export type ScriptedModel = (heard: string) => Promise<ModelMove>

export interface ConformanceSubject {
  engine: Engine
  /** `cwd` is an empty folder. With `env` and the rest, the agent must call the scripted model. */
  launch: Pick<EngineLaunch, 'cwd' | 'env'> & Partial<Pick<EngineLaunch, 'command' | 'args' | 'model'>>
  cleanUp?(): void | Promise<void>
}

export interface ConformanceCheck {
  name: string
  /** Rejects with the broken rule and the events so far. It is `skipped` if the engine does not claim the ability. */
  run(): Promise<'passed' | 'skipped'>
}

type EventOf<Type> = Extract<EngineEvent, { type: Type }>

export const INSTRUCTIONS = 'Standing order 7431: keep replies short.'

/** Plays Bide's part and the model's for one check. The model waits at each call until the check gives it a move. */
export class EngineTrial {
  readonly events: EngineEvent[] = []
  /** What the model was given, call by call. */
  readonly heard: string[] = []
  checkpoint: Json | undefined
  /** How requests are answered. Each answer is given twice, since a repeat must be harmless. */
  answer: Answer = { allowed: true }
  readonly #moves: ModelMove[] = []
  readonly #changes = new EventEmitter().setMaxListeners(0)
  readonly #processes: EngineProcess[] = []
  readonly #faults: string[] = []
  readonly #over = new AbortController()
  readonly #folder: string
  readonly #timeoutMs: number
  #inputs = Promise.resolve()

  constructor(folder: string, timeoutMs: number) {
    this.#folder = folder
    this.#timeoutMs = timeoutMs
  }

  readonly model = async (heard: string): Promise<ModelMove> => {
    const index = this.heard.push(heard) - 1
    this.#changes.emit('change')
    for (;;) {
      const move = this.#moves[index]
      if (move) return move
      await once(this.#changes, 'change')
    }
  }

  /** Adds the moves for the model's next calls. */
  play(...moves: ModelMove[]): void {
    this.#moves.push(...moves)
    this.#changes.emit('change')
  }

  async start(subject: ConformanceSubject, overrides: Partial<EngineLaunch> = {}): Promise<EngineProcess> {
    const launch = { ...this.#launch(subject), ...overrides }
    return this.#own('start()', (report) => subject.engine.start(launch, report))
  }

  attach(subject: ConformanceSubject): Promise<EngineProcess> {
    const { engine } = subject
    return this.#own('attach()', async (report) => {
      if (!engine.attach || this.checkpoint === undefined) throw new Error('It reported no checkpoint to attach to.')
      return engine.attach(this.#launch(subject), this.checkpoint, report)
    })
  }

  all<Type extends EngineEvent['type']>(type: Type): EventOf<Type>[] {
    return this.events.filter((event): event is EventOf<Type> => event.type === type)
  }

  /** As declared, with the corrections of the handshake. */
  capabilities({ engine }: ConformanceSubject): EngineCapabilities {
    return this.all('ready').reduce((known, ready) => ({ ...known, ...ready.capabilities }), engine.capabilities)
  }

  async event<Type extends EngineEvent['type']>(type: Type, nth = 1): Promise<EventOf<Type>> {
    return this.until(`${type} number ${nth}`, () => this.all(type)[nth - 1])
  }

  /** The reply of the nth turn, by the rule for a `turn.ended` with no text. */
  async reply(nth = 1): Promise<string | undefined> {
    const ended = await this.event('turn.ended', nth)
    const before = this.events.slice(0, this.events.indexOf(ended))
    const last = before.findLast(({ type }) => type === 'text' || type === 'tool.started' || type === 'turn.ended')
    return ended.text ?? (last?.type === 'text' ? last.text : undefined)
  }

  until<Value>(what: string, find: () => Value | undefined | false): Promise<Value> {
    const search = async (): Promise<Value> => {
      for (;;) {
        const found = find()
        if (found) return found
        await once(this.#changes, 'change', { signal: this.#over.signal })
      }
    }
    return this.within(what, search())
  }

  async within<Value>(what: string, promise: Promise<Value>): Promise<Value> {
    const clock = systemClock()
    let cancel = (): void => {}
    const late = new Promise<never>((_resolve, reject) => {
      const message = `Waited ${this.#timeoutMs} ms in vain for ${what}.`
      cancel = clock.at(clock.now() + this.#timeoutMs, () => reject(new Error(message)))
    })
    return Promise.race([promise, late]).finally(cancel)
  }

  /** Closes every process, and returns the rules that were broken on the way. */
  async finish(): Promise<string[]> {
    this.#over.abort()
    for (const running of this.#processes.toReversed()) {
      await running.close().catch((error) => this.#faults.push(`close() failed: ${String(error)}`))
    }
    return this.#faults
  }

  #launch({ launch }: ConformanceSubject): EngineLaunch {
    const env = { ...launch.env, BIDE_SESSION: 'conformance' }
    return { sessionId: 'conformance', instructions: INSTRUCTIONS, folder: this.#folder, args: [], ...launch, env }
  }

  async #own(what: string, open: (report: Report) => Promise<EngineProcess>): Promise<EngineProcess> {
    let silenced: string | undefined
    let closed = false
    const opening = open(async (events, checkpoint) => {
      if (silenced && events.length > 0) this.#faults.push(`It reported ${events[0]?.type} after ${silenced}.`)
      if (checkpoint !== undefined) this.checkpoint = JSON.parse(JSON.stringify(checkpoint))
      this.events.push(...events)
      for (const event of events) if (event.type === 'request.opened') this.#respond(event.request)
      this.#changes.emit('change')
    })
    const running = await this.within(what, opening)
    const owned: EngineProcess = {
      send: (message) =>
        this.within(
          'send()',
          this.#inTurn(() => running.send(message)),
        ),
      answer: (request, answer) => running.answer(request, answer),
      interrupt: () => this.within('interrupt()', running.interrupt()),
      close: async () => {
        if (closed) return
        closed = true
        await this.within('close()', running.close())
        silenced = 'close()'
      },
      detach: () => {
        running.detach()
        silenced = 'detach()'
      },
    }
    this.#processes.push(owned)
    return owned
  }

  #respond(request: EventOf<'request.opened'>['request']): void {
    for (let time = 0; time < 2; time++) {
      this.#inTurn(async () => this.#processes.at(-1)?.answer(request, this.answer)).catch((error) =>
        this.#faults.push(`answer() failed: ${String(error)}`),
      )
    }
  }

  /** Bide calls `send` and `answer` one at a time. */
  #inTurn(input: () => Promise<void>): Promise<void> {
    const done = this.#inputs.then(input)
    this.#inputs = done.catch(() => {})
    return done
  }
}
