import type { AnyActorRef, InspectionEvent } from 'xstate'
import { cutMiddle } from '../../detect/cut-text.js'
import type { Json } from '../contract/engine.js'
import type { Write } from '../contract/ports.js'
import type { ActorView, Step } from '../contract/views.js'
import type { ActorRecord } from '../store/actor-record.js'
import { keys } from '../store/keys.js'
import { erase, type Ledger, put } from '../store/ledger.js'
import { upgradeStep } from '../store/migrations.js'
import { applyPatch, joinPatches, type Patch, patchBetween } from '../store/patch.js'
import { Listeners } from './listeners.js'
import { type Persisted, ROOT_ID, type Trace } from './step-actor.js'

/** For each actor, at least. The oldest go a checkpoint's worth at a time. */
export const KEPT_STEPS = 500
export const CHECKPOINT_EVERY = 100
const WHOLE_EVENT_CHARS = 16_000
const EVENT_TEXT_CHARS = 4000
const CONTEXT_TEXT_CHARS = 300
const ANNOUNCED_ACTORS = 10_000

type Told = Pick<Step, 'seq' | 'at' | 'event' | 'transitions' | 'run' | 'settings'> & { rule?: string | null }

/** Format 1 stored every step so, and with its `owner`. */
export type Checkpoint = Told & { owner?: string; machine: string; snapshot: Persisted<unknown> }

/**
 * Between checkpoints a step has what its event changed, and its settings only if they changed too. To run the event
 * again instead would show what a later chart makes of it, and not what happened.
 */
type StoredStep = Checkpoint | (Told & { patch: Patch })

/** The steps from one checkpoint up to the next, by slot. They lie under the key of the last. */
interface Pack {
  steps: Record<number, StoredStep>
}

/** Where an actor's history stands. */
export interface HistoryMark {
  /** The key of the last step. A run of `activity` has one. */
  slot: number
  /** Those of the last step, as JSON. */
  settings?: string
  /** Set while the next `activity` may join the last step. */
  run?: NonNullable<Step['run']> & { patch: Patch }
  /** Only its decisions are left. */
  isThin?: boolean
}

function hasTextOver(max: number, value: unknown): boolean {
  if (typeof value !== 'object') return typeof value === 'string' && value.length > max
  for (const name in value) if (hasTextOver(max, value[name as keyof object])) return true
  return false
}

/** The JSON of a value, with its texts cut to `max` if the whole is longer than `whole`. */
function cutTexts(value: unknown, max: number, whole = max): string {
  const json = JSON.stringify(value)
  if (json.length <= whole || !hasTextOver(max, value)) return json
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

function stepOf(owner: string, { machine, snapshot, rule = null, ...told }: Checkpoint): Step {
  return { ...told, owner, rule, actors: actorsOf(owner, machine, snapshot) }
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

  /** Takes a record one step on. `show` is for after the commit of `writes`. */
  add(owner: string, record: ActorRecord, at: number, trace: Trace): { writes: Write[]; show: () => void } {
    const { event, machine, snapshot, transitions, rule, settings } = trace
    const last = record.history
    const patch = patchBetween(record.snapshot, snapshot) ?? {}
    const isPlainActivity =
      event.type === 'activity' && !event.restarted && !Object.hasOwn(patch as object, 'value') && rule === undefined
    const joined = isPlainActivity && last?.settings === settings ? last?.run : undefined
    const slot = (last?.slot ?? record.steps) + (joined ? 0 : 1)
    const isFirst = !last || last.isThin
    const isCheckpoint = isFirst || slot % CHECKPOINT_EVERY === 1
    const run = { count: (joined?.count ?? 0) + 1, since: joined?.since ?? at }
    const change = joined ? joinPatches(joined.patch, patch) : patch
    record.snapshot = snapshot
    record.steps += 1
    record.history = { slot, settings, run: isPlainActivity && !isFirst ? { ...run, patch: change } : undefined }

    const told = JSON.stringify({ seq: record.steps, at, transitions, rule, run: joined && run }).slice(0, -1)
    const head = `${told},"event":${cutTexts(event, EVENT_TEXT_CHARS, WHOLE_EVENT_CHARS)}`
    const withSettings = settings === undefined ? head : `${head},"settings":${settings}`
    const checkpoint = (): string =>
      `${withSettings},"machine":"${machine}","snapshot":${cutTexts(snapshot, CONTEXT_TEXT_CHARS)}}`
    const start = joined || last?.settings !== settings ? withSettings : head
    const value = isCheckpoint ? checkpoint() : `${start},"patch":${cutTexts(change, CONTEXT_TEXT_CHARS)}}`
    const writes: Write[] = [{ key: keys.step(owner, slot), value }]
    if (!joined && slot > KEPT_STEPS + 1 && slot % CHECKPOINT_EVERY === 1)
      for (let back = 1; back <= CHECKPOINT_EVERY; back += 1)
        writes.push(erase(keys.step(owner, slot - KEPT_STEPS - back)))

    // A thousand commits can be under way, and each would keep every snapshot of its step alive.
    const inspection = this.inspectors.any ? trace.inspection : []
    const show = (): void => {
      if (this.watchers.any) this.watchers.emit(stepOf(owner, JSON.parse(checkpoint()) as Checkpoint))
      for (const seen of inspection) this.inspect(seen)
    }
    return { writes, show }
  }

  read(owner: string, limit: number, before = Infinity): Step[] {
    return [...this.#replay(owner, limit, before).values()].slice(-limit).map((step) => stepOf(owner, step))
  }

  /**
   * The writes that put the stored steps into packs. Steps repeat each other, so together they compress to far less, and
   * they leave no page half empty. The last stays by itself, since an `activity` may yet join it.
   */
  pack(owner: string): Write[] {
    const newest = this.#ledger.lastNumber(['step', owner])
    const packs = new Map<number, Pack & { last: number }>()
    for (const [slot, step] of this.#stored(owner, newest)) {
      const number = Math.ceil(slot / CHECKPOINT_EVERY)
      const pack = packs.get(number) ?? { last: slot, steps: {} }
      pack.steps[slot] = step
      packs.set(number, pack)
    }
    return [
      ...this.#ledger.erasing(['step', owner]).slice(0, -1),
      ...Array.from(packs.values(), ({ last, steps }) => put(keys.step(owner, last), { steps } satisfies Pack)),
    ]
  }

  /** The writes that leave only the steps in which something was decided. */
  thin(owner: string, record: ActorRecord): Write[] {
    record.history = { slot: record.history?.slot ?? record.steps, isThin: true }
    const decisions = [...this.#replay(owner, Infinity, Infinity)].filter(([, { rule }]) => rule)
    return [
      ...this.#ledger.erasing(['step', owner]),
      ...decisions.map(([slot, step]) => put(keys.step(owner, slot), step)),
    ]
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

  /** The steps with their slots, newest first. `below` is a slot whose key, and all later ones, are left out. */
  *#stored(owner: string, below?: number): Generator<[slot: number, step: StoredStep]> {
    const range = { prefix: ['step', owner], reverse: true, ...(below && { after: keys.step(owner, below) }) }
    for (const { key, value } of this.#ledger.store.scan(range)) {
      const stored = this.#ledger.parse<StoredStep | Pack>(key, value)
      if (!stored) continue
      const steps = 'steps' in stored ? stored.steps : { [Number(key[2])]: stored }
      for (const [slot, step] of Object.entries(steps).reverse()) yield [Number(slot), step]
    }
  }

  /** The last steps before a `seq`, back to a checkpoint, each made whole. They are by slot, oldest first. */
  #replay(owner: string, atLeast: number, before: number): Map<number, Checkpoint> {
    const stored: [slot: number, step: StoredStep][] = []
    for (const [slot, step] of this.#stored(owner)) {
      if (step.seq >= before) continue
      if (stored.push([slot, step]) >= atLeast && 'snapshot' in step) break
    }
    const whole = new Map<number, Checkpoint>()
    for (const [slot, step] of stored.reverse()) {
      const previous = whole.get(slot - 1)
      if ('snapshot' in step) whole.set(slot, upgradeStep(step))
      // What follows a damaged step is lost up to the next checkpoint.
      else if (previous) {
        const { machine, settings, snapshot } = previous
        const { patch, ...told } = step
        const after = applyPatch(snapshot, patch) as Persisted<unknown>
        whole.set(slot, { ...(settings && { settings }), ...told, machine, snapshot: after })
      }
    }
    return whole
  }
}
