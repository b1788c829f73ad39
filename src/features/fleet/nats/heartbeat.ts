import { nanoid } from 'nanoid'
import { BideError } from '../../../actors/contract/bide-error.js'
import type { Core } from '../../../actors/extension.js'
import { readJson } from '../../../detect/read-json.js'
import { pause } from '../../../io/system-clock.js'
import type { Shared } from './link.js'
import { askHost } from './questions.js'
import { beat, type Beat, fleetKeys } from './records.js'

const BEAT_EVERY_MS = 5000
/** `timeScale` shortens the beat to this at most, since the network does not get faster. */
const FASTEST_BEAT_MS = 500
/** A host is lost when it has missed this many. A restart of its daemon takes less. */
export const MISSED_BEATS = 4
const PING_WITHIN_MS = 2000

/** Holds this host's name in the fleet, and shows that it is alive. */
export class Heartbeat {
  readonly everyMs: number
  readonly #core: Core
  readonly #host: string
  #folder = ''
  #revision = 0
  /** The last beat of another data folder under this name, and when it was first seen. */
  #rival: { revision: number; since: number } | undefined

  constructor(core: Core, host: string) {
    this.#core = core
    this.#host = host
    this.everyMs = Math.max(FASTEST_BEAT_MS, BEAT_EVERY_MS / core.settings().timeScale)
  }

  /** Throws while another daemon has the name. Another data folder gives it up by being lost. */
  async claim(shared: Shared): Promise<void> {
    const { store, clock } = this.#core
    this.#folder = store.get(fleetKeys.folder) ?? nanoid()
    if (store.get(fleetKeys.folder) === undefined) await store.commit([{ key: fleetKeys.folder, value: this.#folder }])
    const entry = await shared.hosts.get(this.#host)
    const holder = readJson(beat, entry?.string())
    if (entry && holder && holder.folder !== this.#folder) {
      if (this.#rival?.revision !== entry.revision) this.#rival = { revision: entry.revision, since: clock.now() }
      if (clock.now() - this.#rival.since <= MISSED_BEATS * holder.everyMs) throw this.#taken()
    }
    // A copy of this data folder has the same id, so only its answer gives it away.
    if (await answers(shared, this.#host)) throw this.#taken()
    this.#revision = entry?.revision ?? 0
    await this.#beat(shared)
  }

  /** A beat names the revision before it, so it fails once another daemon has taken the name. */
  async keep(shared: Shared): Promise<void> {
    for (;;) {
      await pause(this.#core.clock, this.everyMs, shared.ended)
      if (shared.ended.aborted) return
      await this.#beat(shared)
    }
  }

  /** The name that this data folder had before, if it still holds it and no daemon uses it. */
  async formerName(shared: Shared): Promise<string | undefined> {
    const name = this.#core.store.get(fleetKeys.name)
    if (name === undefined || name === this.#host) return undefined
    const holder = readJson(beat, (await shared.hosts.get(name))?.string())
    return holder?.folder === this.#folder && !(await answers(shared, name)) ? name : undefined
  }

  async #beat({ hosts }: Shared): Promise<void> {
    const value: Beat = { folder: this.#folder, everyMs: this.everyMs }
    this.#revision = await hosts.put(this.#host, JSON.stringify(value), { previousSeq: this.#revision })
  }

  #taken(): BideError {
    const cure = 'choose another --host, or stop that daemon, and this one joins once it counts as lost'
    return new BideError('name_taken', `Another daemon is in the fleet as ${this.#host}; ${cure}.`)
  }
}

function answers(shared: Shared, host: string): Promise<boolean> {
  return askHost(shared, host, { method: 'ping', params: {} }, PING_WITHIN_MS).then(
    () => true,
    () => false,
  )
}
