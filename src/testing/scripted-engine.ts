import type {
  Answer,
  Engine,
  EngineCapabilities,
  EngineEvent,
  EngineProcess,
  Json,
  Report,
  Request,
} from '../actors/contract/engine.js'

/** The agent of one session. Like a real one, it outlives a supervisor, and the next one reads what it wrote meanwhile. */
export interface ScriptedAgent {
  readonly sessionId: string
  /** What it was sent, in order. A message that comes again under its id is not listed twice. */
  readonly received: { id: string; text: string }[]
  readonly answers: { request: Request; answer: Answer }[]
  readonly isRunning: boolean
  /** Resolves once the events are committed, or at once if no supervisor is listening. */
  emit(...events: EngineEvent[]): Promise<void>
  /** Writes the turn's last message, and ends the turn. */
  reply(text: string): Promise<void>
}

export interface ScriptedEngineOptions {
  /** `scripted` by default. */
  name?: string
  capabilities?: Partial<EngineCapabilities>
  /** Called for each message once the agent has read it. */
  onMessage?(agent: ScriptedAgent, message: { id: string; text: string }): unknown
}

export interface ScriptedEngine extends Engine {
  agent(sessionId: string): ScriptedAgent
}

const CAPABILITIES: EngineCapabilities = {
  inputDuringTurn: false,
  wakesItself: false,
  jobEvents: true,
  resume: true,
  cost: true,
  denialText: true,
}

class Agent implements ScriptedAgent {
  readonly sessionId: string
  readonly received: ScriptedAgent['received'] = []
  readonly answers: ScriptedAgent['answers'] = []
  isRunning = false
  readonly #onMessage: ScriptedEngineOptions['onMessage']
  readonly #receivedIds = new Set<string>()
  /** What it wrote that is not known to be committed, like the end of a real engine's output file. */
  #output: { offset: number; events: EngineEvent[] }[] = []
  #offset = 0
  #report: Report | undefined

  constructor(sessionId: string, onMessage: ScriptedEngineOptions['onMessage']) {
    this.sessionId = sessionId
    this.#onMessage = onMessage
  }

  async emit(...events: EngineEvent[]): Promise<void> {
    if (!this.isRunning)
      throw new Error(`The scripted agent of ${this.sessionId} is not running; send its session a message first.`)
    if (events.some(({ type }) => type === 'process.exited')) this.isRunning = false
    const offset = (this.#offset += 1)
    const report = this.#report
    this.#output.push({ offset, events })
    await report?.(events, offset)
    if (report && report === this.#report) this.#output = this.#output.filter((written) => written.offset > offset)
  }

  reply(text: string): Promise<void> {
    return this.emit({ type: 'text', text, final: true }, { type: 'turn.ended' })
  }

  start(report: Report): EngineProcess {
    this.isRunning = true
    this.#output = []
    const process = this.#connect(report)
    void this.emit({ type: 'ready', conversationId: this.sessionId })
    return process
  }

  async attach(checkpoint: Json, report: Report): Promise<EngineProcess> {
    const process = this.#connect(report)
    const unread = this.#output.filter(({ offset }) => offset > Number(checkpoint))
    const reports = unread.map(({ events, offset }) => report(events, offset))
    if (!this.isRunning) reports.push(report([{ type: 'process.exited', message: 'The scripted agent has ended.' }]))
    await Promise.all(reports)
    return process
  }

  #connect(report: Report): EngineProcess {
    this.#report = report
    const detach = (): void => {
      if (this.#report === report) this.#report = undefined
    }
    return {
      detach,
      send: (message) => this.#read(message),
      answer: async (request, answer) => {
        if (!this.answers.some((given) => given.request.id === request.id)) this.answers.push({ request, answer })
      },
      interrupt: () => this.emit({ type: 'turn.ended', interrupted: true }),
      close: async () => {
        this.isRunning = false
        detach()
      },
    }
  }

  async #read(message: { id: string; text: string }): Promise<void> {
    if (this.#receivedIds.has(message.id)) return this.emit({ type: 'message.read', id: message.id })
    const read = this.emit({ type: 'message.read', id: message.id })
    if (!this.isRunning) return read
    this.#receivedIds.add(message.id)
    this.received.push(message)
    void this.#onMessage?.(this, message)
    await read
  }
}

/** An engine with no model and no process, which does what a test tells it to. */
export function scriptedEngine({
  name = 'scripted',
  capabilities,
  onMessage,
}: ScriptedEngineOptions = {}): ScriptedEngine {
  const agents = new Map<string, Agent>()
  const agent = (sessionId: string): Agent => {
    const known = agents.get(sessionId) ?? new Agent(sessionId, onMessage)
    agents.set(sessionId, known)
    return known
  }
  return {
    name,
    capabilities: { ...CAPABILITIES, ...capabilities },
    agent,
    start: async ({ sessionId }, report) => agent(sessionId).start(report),
    attach: ({ sessionId }, checkpoint, report) => agent(sessionId).attach(checkpoint, report),
    endStrays: async ({ sessionId }) => void (agent(sessionId).isRunning = false),
  }
}
