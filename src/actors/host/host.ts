import { nanoid } from 'nanoid'
import type { AnyEventObject, AnyStateMachine, InspectionEvent } from 'xstate'
import { BideError, messageOf } from '../contract/bide-error.js'
import type { Engine, Picture } from '../contract/engine.js'
import type { Clock, Gate, Notifier, SecondOpinion, Store } from '../contract/ports.js'
import { type Settings, settingsSchema } from '../contract/settings.js'
import type { Committed, Extension } from '../extension.js'
import type { ActorRecord } from '../store/actor-record.js'
import { AuditLog } from '../store/audit-log.js'
import { Directory } from '../store/directory.js'
import { keys } from '../store/keys.js'
import { Launches } from '../store/launches.js'
import { erase, Ledger } from '../store/ledger.js'
import { SearchIndex } from '../store/search-index.js'
import { ActorTree } from './actor-tree.js'
import { ChangeFeed } from './change-feed.js'
import type { Change } from './change.js'
import { DeadlineTimer, type Due } from './deadline-timer.js'
import { History } from './history.js'
import { Listeners } from './listeners.js'
import { Outbox } from './outbox.js'
import { Queue } from './queue.js'
import { SessionMaker } from './session-maker.js'
import { Sessions } from './sessions.js'
import { Waker } from './waker.js'
import { Work } from './work.js'

const MAX_PROBLEMS = 50

/** All that the actors need of the world. */
export interface Ports {
  store: Store
  clock: Clock
  dataDir: string
  engines: Engine[]
  settings: Partial<Settings>
  /** Those of `settings` that a flag or a variable gave, and will give again at the next start. */
  overrides?: Partial<Settings> | undefined
  notifier?: Notifier | undefined
  gate?: Gate | undefined
  secondOpinion(settings: Settings): SecondOpinion
  saveSettings?(change: { set: Partial<Settings>; unset: string[] }): void | Promise<void>
  /** The folder and environment of a session that names none. */
  defaults: { cwd: string; env: Record<string, string> }
  /** The absolute path of a folder. Throws `no_such_folder` if there is none. */
  findFolder(path: string): string
  /** The absolute path for a file that is to be made. Throws if it exists, or its folder does not. */
  findNewFile(path: string): string
  /** In place of random ids, whose order decides which of two deadlines of one instant fires first. */
  newId?: (() => string) | undefined
  sessionFolder(id: string): string
  /** Puts pictures, given in base64, in a session's folder. */
  keepPictures?(id: string, encoded: string[]): Promise<Picture[]>
  removeSessionFolder(id: string): Promise<void>
}

export interface Observers {
  inspect?: ((event: InspectionEvent) => void) | undefined
  onProblem?: ((text: string) => void) | undefined
}

/** All that the host knows of a kind of durable actor: the sessions, or one that a feature has declared. */
export interface Kind {
  machine: AnyStateMachine
  /** Stands before an id in a message. */
  noun: string
  /** Each effect of an actor waits for the one before it. */
  effectsInOrder: boolean
  /** As last committed. */
  record(id: string): ActorRecord | undefined
  /** Takes up an actor that an earlier supervisor left, and runs the effects that are still in its outbox. */
  recover(id: string): Promise<void>
  /** The steps of all its deadlines that have passed, not yet committed. */
  fire(id: string): Promise<Change>
  perform(id: string, effect: AnyEventObject, isRepeat: boolean): Promise<void>
  /** Sets its record aside. */
  quarantine(id: string, why: string): void
}

/** Runs every durable actor under one root, with one queue, one commit, one outbox and one timer. */
export class Host {
  /** Names this run of the supervisor. */
  readonly boot = nanoid(8)
  readonly work = new Work()
  readonly extensions: Extension[] = []
  readonly problems: string[] = []
  readonly outbox = new Outbox(this)
  readonly timer = new DeadlineTimer(this, (due) => this.#fire(due))
  readonly sessions = new Sessions(this)
  readonly searchIndex = new SearchIndex(this)
  readonly kinds: Kind[] = [this.sessions]
  readonly clock: Clock
  readonly startedAt: number
  readonly ledger: Ledger
  readonly directory: Directory
  readonly launches: Launches
  readonly history: History
  readonly tree: ActorTree
  readonly queue: Queue
  readonly feed: ChangeFeed
  readonly audit: AuditLog
  readonly commits: Listeners<Committed>
  readonly maker: SessionMaker
  readonly waker: Waker
  /** How long the machine has slept, over all runs. */
  readonly sleptMs: () => number
  settings: Settings

  constructor(
    readonly ports: Ports,
    private readonly observers: Observers,
  ) {
    const { work, problem } = this
    const onError = (error: unknown): void => problem(`A listener threw: ${messageOf(error)}`)
    const onHealth = (isHealthy: boolean): void => this.tree.tell(isHealthy ? 'store.recovered' : 'store.failed')
    this.settings = settingsSchema.parse(ports.settings)
    this.clock = work.settling(ports.clock)
    this.startedAt = this.clock.now()
    this.ledger = new Ledger({ store: ports.store, work, problem, onHealth })
    this.directory = new Directory(this.ledger, () => this.settings)
    this.launches = new Launches(this.ledger)
    this.history = new History(this.ledger, onError)
    if (observers.inspect) this.history.inspectors.add(observers.inspect)
    this.tree = new ActorTree((seen) => this.history.inspect(seen))
    this.queue = new Queue(this.clock, work)
    this.feed = new ChangeFeed(this.ledger, this.directory, onError)
    this.audit = new AuditLog(this.ledger, this.directory)
    this.commits = new Listeners(onError)
    this.sleptMs = sleepCounter(this.ledger, this.clock)
    this.maker = new SessionMaker(this)
    this.waker = new Waker(this)
  }

  /** Records trouble for `status`, once. */
  readonly problem = (text: string): void => {
    if (this.problems.includes(text)) return
    this.problems.push(text)
    if (this.problems.length > MAX_PROBLEMS) this.problems.shift()
    this.observers.onProblem?.(text)
  }

  /** Records the failure of work that nobody waits for, unless its actor or the supervisor is simply gone. */
  noteFailure({ noun }: Kind, id: string, error: unknown): undefined {
    const isExpected = error instanceof BideError && (error.code === 'closed' || error.code === 'unknown_session')
    if (!isExpected) this.problem(`${noun} ${id}: ${messageOf(error)}`)
  }

  kindOf(id: string): Kind | undefined {
    return this.kinds.find(({ machine }) => this.ports.store.get(keys.actor(machine.id, id)) !== undefined)
  }

  async close(): Promise<void> {
    this.waker.stop()
    this.outbox.close()
    this.queue.close()
    this.sessions.close()
    this.tree.tell('close')
    for (const extension of this.extensions) {
      await Promise.resolve(extension.close?.()).catch((error: unknown) => this.problem(messageOf(error)))
    }
    await this.ledger.flush()
    this.ledger.close()
    await this.ports.store.close()
  }

  /** Resolves once the deadline has left the index. Until then the timer would fire it again, and starve the commit. */
  async #fire({ id, dueAt }: Due): Promise<void> {
    const kind = this.kindOf(id) ?? this.sessions
    const unindex = erase(keys.due(dueAt, id))
    const inTurn = (job: () => Promise<unknown>): Promise<unknown> => this.queue.enqueue(id, job, { persistent: true })
    try {
      await inTurn(async () => {
        if (!kind.record(id)) return this.ledger.commit([unindex])
        const change = await kind.fire(id)
        if (change.record.dueAt !== dueAt) change.writes.push(unindex)
        return change.commit()
      })
    } catch (error) {
      if (error instanceof BideError) this.noteFailure(kind, id, error)
      else kind.quarantine(id, messageOf(error))
      await inTurn(() => this.ledger.commit([unindex])).catch((cause: unknown) => this.noteFailure(kind, id, cause))
    }
  }
}

/** The machine's sleep over all runs. It is stored, so that a session that was not loaded can allow for it later. */
function sleepCounter(ledger: Ledger, clock: Clock): () => number {
  const earlierMs = (Number(ledger.store.get(keys.sleptMs)) || 0) - (clock.sleptMs?.() ?? 0)
  let storedMs = earlierMs + (clock.sleptMs?.() ?? 0)
  return () => {
    const totalMs = earlierMs + (clock.sleptMs?.() ?? 0)
    if (totalMs !== storedMs) ledger.commitSoon([{ key: keys.sleptMs, value: String(totalMs) }])
    return (storedMs = totalMs)
  }
}
