import { setImmediate as yieldTurn } from 'node:timers/promises'
import { nanoid } from 'nanoid'
import type { Write } from '../../../actors/contract/ports.js'
import { mayHoldSecret } from '../../../actors/contract/settings.js'
import type { SessionView } from '../../../actors/contract/views.js'
import type { Core } from '../../../actors/extension.js'
import { cutEnd } from '../../../detect/cut-text.js'
import { readJson } from '../../../detect/read-json.js'
import type { Shared } from './link.js'
import { Pulse } from './pulse.js'
import { asReleased, fleetKeys, summary, type Summary } from './records.js'

/** Left free for the rest of a summary. */
const ENVELOPE_BYTES = 4096
/** Ever shorter texts and lists, until the view fits. */
const CUTS = [
  { chars: 16_000, items: 20 },
  { chars: 2000, items: 5 },
  { chars: 200, items: 1 },
]

export function withoutSecrets(view: SessionView): SessionView {
  const settings = Object.entries(view.settings).filter(([name]) => !mayHoldSecret(name))
  return { ...view, settings: Object.fromEntries(settings) }
}

/** A session as it is stored in NATS: in one message, and with no secret. */
function summaryView(whole: SessionView, maxBytes: number): { view: SessionView; isCut: boolean } {
  const fits = (text: string): boolean => Buffer.byteLength(text) + ENVELOPE_BYTES <= maxBytes
  const view = asReleased(withoutSecrets(whole))
  let text = JSON.stringify(view)
  if (fits(text)) return { view, isCut: false }
  for (const { chars, items } of CUTS) {
    text = JSON.stringify(view, (key, value: unknown) => {
      if (typeof value === 'string') return key === 'id' ? value : cutEnd(value, chars)
      if (Array.isArray(value)) return value.slice(0, items)
      // A tool's input is the one part whose shape an agent chooses.
      return key === 'input' && JSON.stringify(value).length > chars ? null : value
    })
    if (fits(text)) break
  }
  return { view: JSON.parse(text), isCut: true }
}

const AT_ONCE = 64
/** A summary names this many rows at most. Past that, a client reads the transcript afresh. */
const MAX_NAMED_ROWS = 200

/** Takes this host's sessions from the outbox to the bucket. Commits that come faster than NATS share a summary. */
export class Publisher {
  readonly #core: Core
  readonly #host: string
  readonly #pulse: Pulse
  /** Oldest first, each with the rows written since its last summary, or null if those are not known. */
  readonly #owed = new Map<string, Set<number> | null>()
  /** Their outbox entry is in a transaction that is still open, and must not be struck. */
  readonly #committing = new Set<string>()

  constructor(core: Core, host: string) {
    this.#core = core
    this.#host = host
    this.#pulse = new Pulse(core.clock)
    for (const { key } of core.store.scan({ prefix: fleetKeys.outbox() })) this.#owed.set(String(key.at(-1)), null)
  }

  writesFor(id: string): Write[] {
    this.#committing.add(id)
    return [{ key: fleetKeys.outbox(id), value: '' }]
  }

  committed(id: string, rows: number[]): void {
    this.#committing.delete(id)
    this.#owe(id, rows)
  }

  async drain(shared: Shared): Promise<void> {
    for (;;) {
      await this.#pulse.until(() => this.#owed.size > 0, shared.ended)
      if (shared.ended.aborted) return
      const batch: [string, Set<number> | null][] = []
      for (const entry of this.#owed) if (batch.push(entry) === AT_ONCE) break
      for (const [id] of batch) this.#owed.delete(id)
      try {
        const versions = await Promise.all(batch.map(([id, rows]) => this.#publish(shared, id, rows)))
        await this.#core.store.commit(batch.flatMap(([id], index) => this.#strike(id, versions[index] ?? null)))
      } catch (error) {
        for (const [id] of batch) this.#owe(id, null)
        throw error
      }
    }
  }

  /** Finds what no outbox entry tells: sessions from before the fleet or from a daemon outside it, and a lost bucket. */
  async reconcile(shared: Shared): Promise<void> {
    const published = new Set(await this.#idsOf(shared, this.#host))
    const ids = [...new Set([...this.#core.tagged('all'), ...published])]
    const check = async (id: string): Promise<void> => {
      const entry = published.has(id) ? await shared.sessions.get(`${this.#host}.${id}`) : null
      if (shared.ended.aborted || this.#owed.has(id)) return
      const theirs = readJson(summary, entry?.string())?.view
      const ours = this.#core.view(id)
      if (
        !ours ||
        JSON.stringify(summaryView(ours, shared.maxMessageBytes).view) !== JSON.stringify(theirs && asReleased(theirs))
      ) {
        this.#owe(id, null)
      }
    }
    for (let at = 0; at < ids.length && !shared.ended.aborted; at += AT_ONCE) {
      await Promise.all(ids.slice(at, at + AT_ONCE).map(check))
      await yieldTurn()
    }
  }

  /** Takes a name that this host no longer has out of the fleet. */
  async retract(shared: Shared, name: string): Promise<void> {
    for (const id of await this.#idsOf(shared, name)) await shared.sessions.delete(`${name}.${id}`)
    await shared.hosts.delete(name)
  }

  async #idsOf({ sessions, ended }: Shared, host: string): Promise<string[]> {
    const keys = await sessions.keys(`${host}.*`)
    if (ended.aborted) keys.stop()
    ended.addEventListener('abort', () => keys.stop())
    const ids: string[] = []
    for await (const key of keys) ids.push(key.slice(host.length + 1))
    return ids
  }

  #owe(id: string, rows: number[] | null): void {
    const before = this.#owed.get(id)
    const all = rows === null || before === null ? null : new Set([...(before ?? []), ...rows])
    this.#owed.set(id, all && all.size <= MAX_NAMED_ROWS ? all : null)
    this.#pulse.fire()
  }

  /** Returns the new version, or null for a session that is gone. */
  async #publish(shared: Shared, id: string, rows: Set<number> | null): Promise<string | null> {
    const key = `${this.#host}.${id}`
    const view = this.#core.view(id)
    if (!view) return shared.sessions.delete(key).then(() => null)
    const value: Summary = {
      ...summaryView(view, shared.maxMessageBytes),
      version: nanoid(),
      change: rows && { after: this.#core.store.get(fleetKeys.sent(id)) ?? null, rows: [...rows] },
    }
    await shared.sessions.put(key, JSON.stringify(value))
    return value.version
  }

  #strike(id: string, version: string | null): Write[] {
    const isDone = !this.#owed.has(id) && !this.#committing.has(id)
    return [
      { key: fleetKeys.sent(id), value: version },
      ...(isDone ? [{ key: fleetKeys.outbox(id), value: null }] : []),
    ]
  }
}
