import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type {
  CardKind,
  HoldKind,
  InboxReason,
  MessageKind,
  Notification,
  SessionView,
  Status,
} from '../../actors/contract/views.js'
import type { SessionContext } from '../../machines/session/context.js'
import { durationMs, type Scenario, type ScenarioSession, type ScenarioStep } from '../scenario.js'
import { brokenInvariants, type GateSaid, type HostRules, recordedGate, replayedGate } from './host-rules.js'
import { RestartingHost, type Run } from './restarting-host.js'
import { scenarioAction, scenarioEvents } from './scenario-steps.js'
import { StageEngine } from './stage-engine.js'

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
  /** The promises and invariants that the step broke. Absent when there is none. */
  broken?: string[]
}

type During = Pick<SimulatedStep, 'received' | 'notified' | 'reported' | 'refused' | 'rule'>

const nothingYet = (): During => ({ received: [], notified: [], reported: 0, refused: false, rule: null })
const idOf = (index: number): string => `session-${String(index).padStart(3, '0')}`

/** The sessions of a simulation, with all that they run on. */
export class Stage {
  /** How many events the sessions have committed. */
  committed = 0
  /** What the host's gate has answered. */
  readonly gateSaid: GateSaid = []
  readonly #rules: HostRules
  readonly #host: RestartingHost
  readonly #engines = new Map<string, StageEngine>()
  /** `reportsTo` puts a lead in front of the scenario's own sessions. */
  readonly #first: number
  /** Messages whose sender saw a crash instead of a receipt, and sends them again under the same id. */
  readonly #retries: ((run: Run) => void)[] = []
  #id = ''
  #steps = 0
  #gateIsReady = false
  #during = nothingYet()

  private constructor(dataDir: string, scenario: Scenario, sessions: ScenarioSession[], rules: HostRules) {
    const { settings = {}, reportsTo, gateSaid } = scenario
    const hostsGate = rules.gate ? recordedGate(rules.gate, this.gateSaid) : gateSaid && replayedGate(gateSaid)
    this.#rules = rules
    this.#first = reportsTo ? 1 : 0
    for (const [index, session] of sessions.entries())
      this.#engines.set(idOf(index), new StageEngine(idOf(index), session))
    this.#host = new RestartingHost({
      dataDir,
      settings,
      engines: this.#engines,
      gate: hostsGate ?? (() => (this.#gateIsReady ? 'Go on to the next stage.' : undefined)),
      onNotification: ({ sessionId, level }) => void (sessionId === this.#id && this.#during.notified.push(level)),
      onStart: (run) => this.#listen(run),
    })
  }

  /** Sets up the scenario's sessions in a temporary folder, for as long as `use` takes. */
  static async run<Result>(
    scenario: Scenario,
    rules: HostRules,
    use: (stage: Stage) => Promise<Result>,
  ): Promise<Result> {
    const own = scenario.sessions ?? [{}]
    const sessions = scenario.reportsTo ? [{}, ...own.map((one) => ({ ...one, lead: (one.lead ?? -1) + 1 }))] : own
    const dataDir = await mkdtemp(join(tmpdir(), 'bide-simulate-'))
    const stage = new Stage(dataDir, scenario, sessions, rules)
    try {
      await stage.#create(sessions, dataDir)
      return await use(stage)
    } finally {
      await stage.#host.down()
      await rm(dataDir, { recursive: true, force: true })
    }
  }

  async #create(sessions: ScenarioSession[], cwd: string): Promise<void> {
    const { supervisor, core } = await this.#host.up()
    for (const [index, { attached, lead, permissions, after, check }] of sessions.entries()) {
      const engine = this.#engine(idOf(index)).name
      if (attached) await core.createAttached({ engine, cwd, conversationId: engine })
      else {
        const given = { name: index === this.#first ? 'simulated' : `other-${index}`, engine, env: {} }
        await supervisor.create({
          ...given,
          ...(permissions && { permissions }),
          ...(lead !== undefined && { reportsTo: idOf(lead) }),
          ...(after !== undefined && { after: [idOf(this.#first + after)] }),
          ...(check && { check: 'a scripted check' }),
        })
      }
      await this.#host.check({ thorough: false })
    }
  }

  /** `isLast` also reads everything back from the store, as each restart does. */
  async play(step: ScenarioStep, { isLast = false } = {}): Promise<Omit<SimulatedStep, 'scenario' | 'step'>> {
    const host = this.#host
    this.#during = nothingYet()
    this.#id = idOf(this.#first + (step.session ?? 0))
    await this.#act(step, await host.up())
    const broken: string[] = []
    if (!step.together || isLast) {
      const run = await host.settle()
      for (const retry of this.#retries.splice(0)) retry(run)
      broken.push(...(await host.check({ thorough: isLast || step.restart !== undefined })))
      const { core } = await host.up()
      const ids = this.#rules.invariants ? [...this.#engines.keys()] : []
      broken.push(
        ...(await brokenInvariants(
          this.#rules,
          ids.flatMap((id) => core.view(id) ?? []),
        )),
      )
    }
    const { status, inbox, hold, nudge, cards } = (await this.peek(step.session ?? 0)).view
    return {
      status,
      inbox: inbox?.reason ?? null,
      detail: inbox?.detail ?? null,
      hold: hold?.kind ?? null,
      dueIn: hold && (hold.dueAt - host.clock.now()) / 1000,
      nudge,
      cards: [...new Set(cards.map(({ kind }) => kind))].sort(),
      ...this.#during,
      ...(broken.length > 0 && { broken }),
    }
  }

  /** A session as it stands, for whoever makes up the next step. */
  async peek(index: number): Promise<{ view: SessionView; engine: StageEngine; now: number; diskIsFull: boolean }> {
    const id = idOf(this.#first + index)
    const { core, faults } = await this.#host.up()
    const view = core.view(id)
    if (!view) throw new BideError('internal', `The simulated session ${id} is gone; report this as a bug.`)
    return { view, engine: this.#engine(id), now: core.clock.now(), diskIsFull: faults.diskIsFull }
  }

  #engine(id: string): StageEngine {
    const engine = this.#engines.get(id)
    if (!engine) throw new BideError('invalid_argument', 'A step names a session that its scenario does not have.')
    return engine
  }

  #listen({ supervisor, core }: Run): void {
    supervisor.subscribe((event) => {
      if (event.type !== 'session') return
      for (const row of event.rows) {
        if (row.kind === 'decision' && row.rule === 'session-threw') this.#host.effects.note(row.summary)
        if (event.session.id !== this.#id) continue
        if (row.kind === 'message') this.#during.received.push(row.from)
        if (row.kind === 'decision') this.#during.rule = row.rule
      }
    })
    core.onCommit(({ events, context }) => {
      this.committed += events.length
      if (events.some((event) => event.type === 'failed' || 'interrupted' in event)) this.#engine(context.id).doubt()
      this.#during.reported += events.filter(
        (event) => event.type === 'agent.message' && event.senderId === this.#id,
      ).length
    })
  }

  async #act(step: ScenarioStep, run: Run): Promise<void> {
    const host = this.#host
    const id = `step-${(this.#steps += 1)}`
    if (step.restart !== undefined || step.offline) {
      const context = run.core.context(this.#id)
      await host.down()
      if (step.restart !== undefined) await host.clock.advance(durationMs(step.restart))
      else if (context) this.#emit(step, context, id, undefined)
      return void (await host.up(step))
    }
    run.faults.arm(step)
    if (step.advance) return host.clock.advance(durationMs(step.advance))
    if (step.sleep) return host.clock.sleep(durationMs(step.sleep))
    if (step.disk) return void (run.faults.diskIsFull = step.disk === 'full')
    if (step.outside) return void (host.outside.state = step.outside)
    if (step.send !== undefined) return this.#send(run, this.#id, id, step.send)
    const action = scenarioAction(step, run, this.#id, id)
    if (action) return this.#follow(action, run)
    const context = run.core.context(this.#id)
    if (context && run.core.view(this.#id)?.status !== 'stopped') this.#emit(step, context, id, run)
  }

  #emit(step: ScenarioStep, context: SessionContext, id: string, run: Run | undefined): void {
    const engine = this.#engine(context.id)
    if (step.engine === 'deaf') return engine.deafen()
    if (step.engine === 'listen') return engine.listen()
    if (step.reply !== undefined) this.#gateIsReady = step.gate === 'ready'
    const events = scenarioEvents(step, context, id, this.#host.clock.now())
    // A scenario knows nothing of parking, so its engine can speak even while it is closed.
    if (engine.agent.isRunning) void engine.agent.emit(...events)
    else void run?.core.report(context.id, events)
  }

  #send(run: Run, session: string, id: string, text: string): void {
    const sent = run.supervisor.send({ session, text, clientId: id }).then(({ delivery }) => {
      if (delivery !== 'answer' && delivery !== 'repeat') this.#host.effects.acknowledged(session, id)
    })
    sent.catch(() => run.faults.isDead && this.#retries.push((next) => this.#send(next, session, id, text)))
    this.#follow(sent, run)
  }

  /** An action is not awaited, because with a full disk it may not end before time passes. */
  #follow(action: Promise<unknown>, { faults }: Run): void {
    const during = this.#during
    action.catch((error: unknown) => {
      during.refused = true
      const isExpected = error instanceof BideError && error.code !== 'internal'
      if (!isExpected && !faults.isDead) this.#host.effects.note(`Bide failed: ${messageOf(error)}`)
    })
  }
}
