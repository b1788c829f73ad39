import type { AnyActorRef, InspectionEvent } from 'xstate'
import { cutMiddle } from '../../detect/cut-text.js'
import type { Json } from '../contract/engine.js'
import type { Write } from '../contract/ports.js'
import type { ActorView, Step } from '../contract/views.js'
import { keys } from '../store/keys.js'
import { erase, type Ledger } from '../store/ledger.js'
import { FORMAT, upgradeStep } from '../store/migrations.js'
import { Listeners } from './listeners.js'
import { type Persisted, ROOT_ID, type Trace } from './step-actor.js'

/** For each actor. */
const KEPT_STEPS = 500
const WHOLE_STEP_CHARS = 16_000
const EVENT_TEXT_CHARS = 4000
const CONTEXT_TEXT_CHARS = 300
const ANNOUNCED_ACTORS = 10_000

/** Format 1 gave its steps no `format`. */
export type StoredStep = Omit<Step, 'actors'> & { format?: number; machine: string; snapshot: Persisted<unknown> }

/** The JSON of a record that is not empty, with a `snapshot` whose JSON is at hand: a step and its actor share one. */
export function withSnapshot(record: object, snapshotJson: string): string {
  return `${JSON.stringify(record).slice(0, -1)},"snapshot":${snapshotJson}}`
}

function cutTexts(value: unknown, max: number): string {
  return JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? cutMiddle(part, max) : part))
}

/** An actor and its children, the actor first. */
export function actorsOf(
  name: string,
  machine: string,
  snapshot: Persisted<unknown>,
  parent: string = ROOT_ID,
): ActorView[] {
  const id = `${parent}/${name}`
  const context = JSON.parse(cutTexts(snapshot.context, CONTEXT_TEXT_CHARS)) as Json
  const children = Object.entries(snapshot.children).flatMap(([child, { src, snapshot }]) =>
    actorsOf(child, src, snapshot, id),
  )
  return [{ id, parent, machine, value: snapshot.value, context }, ...children]
}

function stepOf(stored: StoredStep): Step {
  const { format, machine, snapshot, ...step } = stored.format === undefined ? upgradeStep(stored) : stored
  return { ...step, actors: actorsOf(step.owner, machine, snapshot) }
}

/** The latest steps of each actor: stored with their commit, and shown to inspectors after it. */
export class History {
  readonly watchers: Listeners<Step>
  readonly inspectors: Listeners<InspectionEvent>
  readonly #ledger: Ledger
  readonly #announced = new Set<string>()

  constructor(ledger: Ledger, onError: (error: unknown) => void) {
    this.#ledger = ledger
    this.watchers = new Listeners(onError)
    this.inspectors = new Listeners(onError)
  }

  add(
    owner: string,
    seq: number,
    at: number,
    trace: Trace,
    snapshotJson: string,
  ): { writes: Write[]; show: () => void } {
    const { event, machine, snapshot, transitions, rule = null } = trace
    const step = { owner, seq, at, event, transitions, rule, machine, format: FORMAT }
    let value = withSnapshot(step, snapshotJson)
    if (value.length > WHOLE_STEP_CHARS) {
      const cut = {
        event: JSON.parse(cutTexts(event, EVENT_TEXT_CHARS)),
        snapshot: JSON.parse(cutTexts(snapshot, CONTEXT_TEXT_CHARS)),
      }
      value = JSON.stringify({ ...step, ...cut })
    }
    const expired = seq > KEPT_STEPS ? [erase(keys.step(owner, seq - KEPT_STEPS))] : []
    // A thousand commits can be under way, and each would keep every snapshot of its step alive.
    const inspection = this.inspectors.any ? trace.inspection : []
    const show = (): void => {
      if (this.watchers.any) this.watchers.emit(stepOf(JSON.parse(value) as StoredStep))
      for (const seen of inspection) this.inspect(seen)
    }
    return { writes: [{ key: keys.step(owner, seq), value }, ...expired], show }
  }

  read(owner: string, limit: number, before?: number): Step[] {
    const after = before === undefined ? {} : { after: keys.step(owner, before) }
    const found = [...this.#ledger.store.scan({ prefix: ['step', owner], reverse: true, limit, ...after })].reverse()
    return found.flatMap(({ key, value }) => this.#ledger.parse<StoredStep>(key, value) ?? []).map(stepOf)
  }

  /** An actor may be loaded many times, but an inspector should see it born once. */
  inspect(seen: InspectionEvent): void {
    if (!this.inspectors.any) return
    const actor = seen.actorRef as AnyActorRef
    if (seen.type === '@xstate.actor') {
      if (this.#announced.has(actor.sessionId)) return
      if (this.#announced.size >= ANNOUNCED_ACTORS) this.#announced.clear()
      this.#announced.add(actor.sessionId)
    }
    this.inspectors.emit({ ...seen, rootId: ROOT_ID })
  }
}
