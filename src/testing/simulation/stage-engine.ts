import type { Engine, EngineProcess } from '../../actors/contract/engine.js'
import type { Faults } from './faults.js'
import { durationMs, type ScenarioSession } from '../scenario.js'
import { type ScriptedAgent, type ScriptedEngine, scriptedEngine } from '../scripted-engine.js'

type Input = (process: EngineProcess) => unknown

/** The scripted engine of one simulated session. It can be slow to read, and it knows what it has been given. */
export class StageEngine {
  readonly name: string
  readonly agent: ScriptedAgent
  /** The ids of the messages that its present process was given. */
  readonly given = new Set<string>()
  /** Those of them that it was given since Bide last had a reason to doubt that they arrived. */
  readonly #certain = new Set<string>()
  readonly #scripted: ScriptedEngine
  #process: EngineProcess | undefined
  /** What a deaf process has yet to read. It is lost with the process. */
  #unread: Input[] | undefined

  constructor(id: string, { maxToolCall, permissions, lead, attached, ...able }: ScenarioSession) {
    const capabilities = { ...able, ...(maxToolCall && { maxToolCallMs: durationMs(maxToolCall) }) }
    this.name = `scripted-${id}`
    this.#scripted = scriptedEngine({ capabilities })
    this.agent = this.#scripted.agent(id)
  }

  get isDeaf(): boolean {
    return this.#unread !== undefined
  }

  deafen(): void {
    this.#unread ??= []
  }

  listen(): void {
    const unread = this.#unread ?? []
    this.#unread = undefined
    for (const input of unread) this.#give(input)
  }

  /** A turn was cut short, and may have taken unread messages with it. */
  doubt(): void {
    this.#certain.clear()
  }

  /** The engine as one supervisor sees it. `onSend` is told whether a message comes again with no reason. */
  portFor(faults: Faults, onSend: (id: string, isNeedless: boolean) => void): Engine {
    const scripted = this.#scripted
    const wrap = (process: EngineProcess): EngineProcess => {
      this.#process = process
      const give = async (input: Input): Promise<void> => faults.effect(() => this.#give(input))
      return {
        send: async (message) =>
          faults.effect(() => {
            onSend(message.id, this.#certain.has(message.id))
            for (const ids of [this.given, this.#certain]) ids.add(message.id)
            this.#give((current) => current.send(message))
          }),
        answer: (request, answer) => give((current) => current.answer(request, answer)),
        interrupt: () => give((current) => current.interrupt()),
        close: async () => faults.effect(() => process.close()),
        detach: () => process.detach(),
      }
    }
    this.#certain.clear()
    return {
      name: this.name,
      capabilities: scripted.capabilities,
      terminalCommand: () => [this.name],
      endStrays: async (launch) => faults.effect(() => scripted.endStrays?.(launch)),
      start: async (launch, report) => {
        if (!faults.survives()) throw new Error('the supervisor is dead')
        for (const ids of [this.given, this.#certain]) ids.clear()
        this.#unread &&= []
        return wrap(await scripted.start(launch, report))
      },
      attach: async (launch, checkpoint, report) => {
        if (!scripted.attach) throw new Error('A scripted engine can always be picked up.')
        return wrap(await scripted.attach(launch, checkpoint, report))
      },
    }
  }

  /** Like a write to a pipe, this does not wait for the agent. */
  #give(input: Input): void {
    if (this.#unread) this.#unread.push(input)
    else if (this.#process && this.agent.isRunning) void input(this.#process)
  }
}
