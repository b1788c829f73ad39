import { BideError } from '../actors/contract/bide-error.js'
import { parseSettings } from '../actors/contract/settings.js'
import type { CardKind, HoldKind, InboxReason, MessageKind, Notification, Status } from '../actors/contract/views.js'
import type { Supervision } from '../actors/supervise.js'
import { openDataFolder } from '../io/open-data-folder.js'
import { openSupervisor } from '../wiring/open-supervisor.js'
import { ManualClock } from './manual-clock.js'
import { scenarioEvents } from './scenario-events.js'
import { durationMs, type Scenario, type ScenarioStep } from './scenario.js'
import { scriptedEngine } from './scripted-engine.js'

/** A session after one step of a scenario, and what happened during that step. */
export interface SimulatedStep {
  scenario: number
  step: number
  status: Status
  inbox: InboxReason | null
  detail: string | null
  hold: HoldKind | null
  /** The seconds left of the hold. */
  dueIn: number | null
  nudge: number | null
  cards: CardKind[]
  received: MessageKind[]
  notified: Notification['level'][]
  reported: number
  refused: boolean
  /** The rule of the last decision made during the step. */
  rule: string | null
}

type During = Pick<SimulatedStep, 'received' | 'notified' | 'reported' | 'refused' | 'rule'>

const ACTION_OF = {
  keep_waiting: 'keepWaiting',
  check_in: 'checkIn',
  dismiss: 'dismiss',
  stop: 'stop',
  approve: 'approve',
  deny: 'deny',
  interrupt: 'interrupt',
  archive: 'archive',
} as const

const nothingYet = (): During => ({ received: [], notified: [], reported: 0, refused: false, rule: null })

/** One session of a simulation, with all that it runs on. */
export class Stage {
  readonly #clock = new ManualClock()
  readonly #engine = scriptedEngine()
  readonly #dataDir: string
  readonly #scenario: Scenario
  #running: Supervision | undefined
  #id = ''
  #leadId = ''
  #steps = 0
  #gateIsReady = false
  #during = nothingYet()

  private constructor(dataDir: string, scenario: Scenario) {
    this.#dataDir = dataDir
    this.#scenario = scenario
  }

  static async open(dataDir: string, scenario: Scenario): Promise<Stage> {
    const stage = new Stage(dataDir, scenario)
    const { supervisor } = await stage.#start()
    if (scenario.reportsTo) stage.#leadId = (await supervisor.create({ name: 'lead', env: {} })).id
    stage.#id = (
      await supervisor.create({ name: 'simulated', env: {}, ...(scenario.reportsTo && { reportsTo: 'lead' }) })
    ).id
    return stage
  }

  async play(step: ScenarioStep): Promise<Omit<SimulatedStep, 'scenario' | 'step'>> {
    this.#during = nothingYet()
    try {
      await this.#act(step, this.#running ?? (await this.#start()))
    } catch (error) {
      if (!(error instanceof BideError) || error.code === 'internal' || error.code === 'store_failed') throw error
      this.#during.refused = true
    }
    const { supervisor } = this.#running ?? (await this.#start())
    await supervisor.settled()
    const { status, inbox, hold, nudge, cards } = await supervisor.get({ session: this.#id })
    return {
      status,
      inbox: inbox?.reason ?? null,
      detail: inbox?.detail ?? null,
      hold: hold?.kind ?? null,
      dueIn: hold && (hold.dueAt - this.#clock.now()) / 1000,
      nudge,
      cards: [...new Set(cards.map(({ kind }) => kind))].sort(),
      ...this.#during,
    }
  }

  /** A supervisor writes nothing of its own when it closes, so to the store this is the same as a crash. */
  async close(): Promise<void> {
    await this.#running?.supervisor.close()
    this.#running = undefined
  }

  async #start(): Promise<Supervision> {
    this.#running = await openSupervisor({
      dataDir: this.#dataDir,
      store: openDataFolder(this.#dataDir, { durable: false }),
      clock: this.#clock,
      engines: [this.#engine],
      settings: parseSettings(this.#scenario.settings ?? {}),
      gate: () => (this.#gateIsReady ? 'Go on to the next stage.' : undefined),
      notifier: {
        notify: ({ sessionId, level }) => void (sessionId === this.#id && this.#during.notified.push(level)),
      },
      extensions: () => [],
      dormant: true,
    })
    const { supervisor, core, wakeAll } = this.#running
    supervisor.subscribe((event) => {
      if (event.type !== 'session' || event.session.id !== this.#id) return
      for (const row of event.rows) {
        if (row.kind === 'message') this.#during.received.push(row.from)
        if (row.kind === 'decision') this.#during.rule = row.rule
      }
    })
    core.onCommit(({ context, events }) => {
      if (context.id === this.#leadId)
        this.#during.reported += events.filter(({ type }) => type === 'agent.message').length
    })
    await wakeAll()
    return this.#running
  }

  async #act(step: ScenarioStep, { supervisor, core }: Supervision): Promise<unknown> {
    const session = this.#id
    const id = `step-${(this.#steps += 1)}`
    if (step.send !== undefined) return supervisor.send({ session, text: step.send })
    if (step.user) return supervisor[ACTION_OF[step.user]]({ session })
    if (step.schedule)
      return supervisor.schedule(
        step.schedule === 'none' ? { session } : { session, everyMs: durationMs(step.schedule) },
      )
    if (step.agent !== undefined)
      return core.dispatch(session, { type: 'agent.message', id, text: step.agent, senderId: 'other', sender: 'other' })
    if (step.advance) return this.#clock.advance(durationMs(step.advance))
    if (step.restart) return this.close().then(() => this.#clock.advance(durationMs(step.restart ?? '')))

    const context = core.context(session)
    if (!context || core.view(session)?.status === 'stopped') return undefined
    if (step.reply !== undefined) this.#gateIsReady = step.gate === 'ready'
    const events = scenarioEvents(step, context, id, this.#clock.now())
    const agent = this.#engine.agent(session)
    // A scenario knows nothing of parking, so its engine can speak even while it is closed.
    return agent.isRunning ? agent.emit(...events) : core.report(session, events)
  }
}
