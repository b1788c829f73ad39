import { customAlphabet, nanoid } from 'nanoid'
import { type Identity, newSession } from '../../machines/session/context.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { BideError } from '../contract/bide-error.js'
import type { SessionView } from '../contract/views.js'
import { moveDeadline } from '../store/actor-record.js'
import { keys } from '../store/keys.js'
import { inheritable, type Launch } from '../store/launches.js'
import { erase } from '../store/ledger.js'
import { retag } from '../store/session-record.js'
import type { Host } from './host.js'
import { SessionChange } from './session-change.js'
import { stepSession } from './step-session.js'

/** No vowels, so that an id never spells a word, and nothing that looks like another character. */
const newId = customAlphabet('23456789bcdfghjkmnpqrstvwxz', 10)
const CREDENTIAL_CHARS = 32
const NAME_WORDS = 4
const NAME_CHARS = 32

export interface NewSession {
  id?: string
  identity: Omit<Identity, 'id' | 'name'>
  name: string | undefined
  /** What a name is made from when there is none. */
  about: string
  launch: Omit<Launch, 'credential'>
  events: (id: string) => SessionEvent[]
}

function slugOf(text: string): string {
  const words =
    text
      .slice(0, 200)
      .toLowerCase()
      .replaceAll(/['’]/g, '')
      .match(/[\p{L}\p{N}]+/gu) ?? []
  return [...words.slice(0, NAME_WORDS).join('-')].slice(0, NAME_CHARS).join('')
}

/** Brings sessions into the store, names them, and takes them out. */
export class SessionMaker {
  readonly #namesInFlight = new Set<string>()
  readonly #inFlight = new Map<string, Promise<SessionView>>()
  #order: number

  constructor(private readonly host: Host) {
    this.#order = host.ledger.lastNumber(['tag', 'all'])
  }

  /** The session that an earlier request with this id made, or is making. */
  madeFor(clientId: string): SessionView | Promise<SessionView> | undefined {
    const id = this.host.ledger.store.get(keys.created(clientId))
    return this.#inFlight.get(clientId) ?? (id === undefined ? undefined : this.host.directory.view(id))
  }

  newId(): string {
    return (this.host.ports.newId ?? newId)()
  }

  async make(wanted: NewSession): Promise<SessionView> {
    const id = wanted.id ?? this.newId()
    const name = this.nameFor(wanted, id)
    const { clientId } = wanted.launch
    this.host.waker.noteNew(id)
    const made = this.host.queue.enqueue(id, () => this.#commit(id, name, wanted))
    this.#namesInFlight.add(name)
    if (clientId) this.#inFlight.set(clientId, made)
    try {
      return await made
    } finally {
      this.#namesInFlight.delete(name)
      if (clientId) this.#inFlight.delete(clientId)
    }
  }

  async rename(id: string, name: string): Promise<SessionView> {
    const { ledger, sessions } = this.host
    if (ledger.store.get(keys.name(name)) !== id) this.#assertFree(name)
    this.#namesInFlight.add(name)
    const renamed = sessions.dispatch(id, ({ context, writes }) => {
      if (ledger.store.get(keys.name(context.name)) === id) writes.push(erase(keys.name(context.name)))
      writes.push({ key: keys.name(name), value: id })
      return { type: 'user.configure', name }
    })
    return (await renamed.finally(() => this.#namesInFlight.delete(name))).view
  }

  renewEnvironment(id: string, env: Record<string, string>): Promise<void> {
    const { launches, ledger, queue } = this.host
    return queue.enqueue(id, async () => {
      const launch = launches.read(id)
      const renewed = launch && { ...launch, env: { ...launch.env, ...inheritable(env) } }
      if (renewed) await launches.set(id, renewed, (writes) => ledger.commit(writes))
    })
  }

  /** The one way out of the store. It refuses a session that has changed after `idleSince`. */
  remove(id: string, { leaveNothing = false, idleSince = Infinity, dryRun = false } = {}): Promise<void> {
    const { audit, launches, ledger, feed, extensions, ports, queue, tree } = this.host
    return queue.enqueue(id, async () => {
      const { record, context } = SessionChange.of(this.host, id)
      if (record.tags.includes('live') || !context.is('closed') || context.updatedAt > idleSince) {
        throw new BideError('refused', `${context.name} is still in use; stop or archive it first.`)
      }
      for (const extension of extensions) await extension.beforeRemove?.(id, { dryRun })
      if (dryRun) return
      const launch = launches.record(id)
      const own = [keys.session(id), keys.damaged(keys.launch(id))]
      if (launch) own.push(keys.credential(launch.credential))
      if (launch?.clientId) own.push(keys.created(launch.clientId))
      if (ledger.store.get(keys.name(context.name)) === id) own.push(keys.name(context.name))
      const tables = ['row', 'filter', 'unindexed', 'receipt', 'step', 'outbox', 'setAside'].flatMap((table) => [
        ...ledger.erasing([table, id]),
        ...ledger.erasing(keys.damaged([table, id])),
      ])
      const others = extensions.flatMap((extension) => extension.erasing?.(id) ?? [])
      const { seq, writes } = feed.next(id, [])
      const all = [
        ...retag(id, record, []),
        ...moveDeadline(id, record, null),
        ...own.map(erase),
        ...tables,
        ...(leaveNothing ? audit.erasing(id) : audit.redact(id)),
        ...others,
        ...writes,
      ]
      await launches.set(id, null, (unlaunch) => ledger.commit([...all, ...unlaunch]))
      tree.drop(id)
      feed.publish({ type: 'removed', seq, id })
      for (const extension of extensions) extension.removed?.(id)
      await ports.removeSessionFolder(id)
      if (leaveNothing) for (const extension of extensions) await extension.forget?.(id)
    })
  }

  /** A stopped or archived session gives its name up to a new one. */
  isFree(name: string): boolean {
    const { ledger, directory } = this.host
    const holder = ledger.store.get(keys.name(name))
    const status = holder === undefined ? undefined : directory.view(holder)?.status
    return !this.#namesInFlight.has(name) && (status === undefined || status === 'stopped' || status === 'archived')
  }

  #assertFree(name: string): void {
    if (!this.isFree(name))
      throw new BideError(
        'name_taken',
        `A session named "${name}" exists; choose another name, or stop that one first.`,
      )
  }

  nameFor({ name, about }: Pick<NewSession, 'name' | 'about'>, id: string): string {
    if (name !== undefined) this.#assertFree(name)
    const slug = slugOf(about)
    const isFree = (made: string): boolean =>
      !this.#namesInFlight.has(made) && this.host.ledger.store.get(keys.name(made)) === undefined
    return name ?? (slug === '' ? id : ([slug, `${slug}-${id.slice(0, 4)}`].find(isFree) ?? id))
  }

  async #commit(id: string, name: string, { identity, launch, events }: NewSession): Promise<SessionView> {
    const { host } = this
    const context = newSession({ ...identity, id, name }, host.clock.now())
    const first = stepSession(
      context,
      { type: 'created' },
      context.createdAt,
      host.sessions.settingsOf(context),
      (...step) => host.tree.step(...step, 0),
    )
    const change = new SessionChange(host, host.sessions, id, {
      snapshot: first.snapshot,
      order: (this.#order += 1),
      steps: 0,
      effects: 0,
      sleptMs: host.sleptMs(),
      boot: host.boot,
      engine: { running: false, checkpoint: null },
      backlog: [],
      tags: [],
      dueAt: null,
    })
    change.take(first)
    for (const event of events(id)) change.apply(event)
    const credential = nanoid(CREDENTIAL_CHARS)
    const pointers = [
      keys.credential(credential),
      keys.name(name),
      ...(launch.clientId ? [keys.created(launch.clientId)] : []),
    ]
    return host.launches.set(id, { ...launch, credential }, async (writes) => {
      change.writes.push(...writes, ...pointers.map((key) => ({ key, value: id })))
      return (await change.commit()).view
    })
  }
}
