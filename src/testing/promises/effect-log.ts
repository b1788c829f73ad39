import type { Notification, Row } from '../../actors/contract/views.js'
import type { StageEngine } from '../simulation/stage-engine.js'
import type { Memory } from './commit.js'

/** These return to a question that has been signalled already. */
const QUIET_RULES = ['question-stands', 'request-outlived-turn']

function isDemand(row: Row): boolean {
  if (row.kind !== 'decision' || row.outcome !== 'surface' || QUIET_RULES.includes(row.rule)) return false
  return row.reason === 'question' || row.reason === 'permission'
}

/** The side of the promises that no client can see: what reached the engines, the notifier, the shell and the sender. */
export class EffectLog {
  readonly #broken: string[] = []
  readonly #notified = new Set<string>()
  readonly #demands = new Map<string, number>()
  readonly #commands = new Set<string>()
  #acknowledged: { session: string; id: string }[] = []
  /** Notifications of which the store may not know yet that they were sent, and those that were so at a crash. */
  #inFlight = new Set<string>()
  #mayRepeat = new Set<string>()

  note(text: string): void {
    this.#broken.push(text)
  }

  take(): string[] {
    return this.#broken.splice(0)
  }

  restarted(): void {
    this.#mayRepeat = new Set(this.#inFlight)
  }

  /** Every effect so far is struck from the outbox. */
  struck(): void {
    this.#inFlight.clear()
    this.#mayRepeat.clear()
  }

  acknowledged(session: string, id: string): void {
    this.#acknowledged.push({ session, id })
  }

  sent(id: string, isNeedless: boolean, memory: Memory | undefined): void {
    if (memory?.messages.has(id)) this.note(`P4: The message ${id} was sent again after the agent had read it.`)
    else if (isNeedless) this.note(`P4: The message ${id} was sent again, with no crash or failure between.`)
  }

  notified({ id, sessionId, about }: Notification): void {
    if (this.#notified.has(id)) {
      if (!this.#mayRepeat.delete(id)) this.note('P4: A notification was repeated that was not in flight at a crash.')
    } else if (about === 'question' || about === 'permission') {
      this.#demands.set(sessionId, (this.#demands.get(sessionId) ?? 0) + 1)
    }
    this.#notified.add(id)
    this.#inFlight.add(id)
  }

  ran(command: string): void {
    if (this.#commands.has(command)) this.note("P4: A countdown's command ran twice.")
    this.#commands.add(command)
  }

  checkAcknowledged(memories: ReadonlyMap<string, Memory>): void {
    for (const { session, id } of this.#acknowledged.splice(0)) {
      const memory = memories.get(session)
      if (!memory?.messages.has(id) && !memory?.view.mailbox.some((held) => held.id === id))
        this.note(`P4: The acknowledged message ${id} is lost.`)
    }
  }

  /** With nothing left to commit or to act on, no session may be waiting for Bide. */
  checkAtRest({ view }: Memory, engine: StageEngine): void {
    if (view.state === 'stopping') this.note('P2: A stop never ends.')
    if (view.status === 'stopped' && engine.agent.isRunning) this.note('P4: A stopped session still has its process.')
    if (view.status === 'queued' && engine.agent.isRunning) this.note('P9: A queued session has a process.')
    const isKept = (id: string): boolean => engine.agent.isRunning && engine.given.has(id)
    if (view.mailbox.some(({ id, state }) => state === 'handed' && !isKept(id)))
      this.note('P4: A message counts as handed over, but no live process was given it.')
  }

  checkDemands({ view, rows }: Memory): void {
    if ([...rows.values()].filter(isDemand).length > (this.#demands.get(view.id) ?? 0))
      this.note('P1: A question or permission raised no notification.')
  }
}
