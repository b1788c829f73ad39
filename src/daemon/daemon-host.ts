import { watchFile } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import type { Bide } from '../actors/contract/api.js'
import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { Params } from '../actors/contract/params.js'
import type { Guest } from '../actors/contract/phone.js'
import type { Committed } from '../actors/extension.js'
import { removalOf, storeMark } from '../io/store/open-data-folder.js'
import type { Peer } from '../ui-bridge/server/bridge-options.js'
import type { Bridge } from '../ui-bridge/server/serve-bridge.js'
import {
  type Address,
  appendToLog,
  assertRoom,
  type DaemonPlan,
  forgetStandingPlan,
  keepStandingPlan,
  keepToken,
  publishAddress,
  readAddress,
  readStandingPlan,
  withdrawAddress,
} from './daemon-files.js'
import { AT_WORK_TAGS, COMMAND_CLIENT, type DaemonMethods } from './find-daemon.js'
import { lentEnvironment } from './lent-environment.js'
import { listenOnPort, type Opened, openForDaemon } from './open-daemon.js'
import { Tenancy } from './tenancy.js'
import { readVersion } from './version.js'

const CONSOLE_DIR = fileURLToPath(new URL('../console/', import.meta.url))

/** How long a transient daemon waits for a run's last notification or report to go out. No later one may come. */
const LAST_EFFECTS_MS = 5000

const REMOVAL_LOOK_MS = 2000

const REMOVED = 'Its data folder had been removed, so no daemon could pick up its agents: their processes are ended.'
const UNRECORDED = "The sessions' processes are ended. The disk had no room to record that, so the next daemon will."

const argument = z.object({
  isStarter: z.boolean().optional(),
  session: z.string().optional(),
  all: z.boolean().optional(),
  pid: z.int().min(2).optional(),
})
const adoption = z.object({ env: z.record(z.string(), z.string()) })
const renewal = adoption.extend({ session: z.string().regex(/^[\w-]{1,100}$/) })

interface Company {
  /** The command that started a daemon in the background. It counts as a client. */
  starter?: Peer
  /** Gets what the user of `bide serve` must see. It is in the log too. */
  tell?(text: string): void
}

type Methods = {
  [Name in keyof DaemonMethods]: (params: unknown, peer: Peer) => Promise<DaemonMethods[Name]['result']>
}

/**
 * Makes this process the daemon of a data folder, and resolves once it is ready. It ends the process on SIGTERM or
 * SIGINT, when it is told to, or if it is transient when its last client has gone.
 */
export async function hostDaemon(dataDir: string, plan: DaemonPlan, company: Company): Promise<Address> {
  const defaults = plan.incidental ? { cwd: '.', env: lentEnvironment(process.env) } : undefined
  const opened = await openForDaemon(dataDir, plan, defaults)
  try {
    return await new DaemonHost(dataDir, plan, opened, defaults).start(company)
  } catch (error) {
    await opened.supervisor.close()
    throw error
  }
}

class DaemonHost {
  readonly #dataDir: string
  readonly #plan: DaemonPlan
  readonly #opened: Opened
  readonly #bide: Bide
  readonly #tenancy = new Tenancy({
    suspend: (session) => this.#suspend(session),
    onEmpty: () => this.#plan.transient && this.#stop('its last client has gone'),
  })
  /** What a session gets that names no environment. Without it, that is the daemon's own. */
  readonly #lent: { env: Record<string, string> } | undefined
  readonly #removal: () => BideError | undefined
  #bridge: Bridge | undefined
  #starter: Peer | undefined
  #waking: Promise<void> | undefined
  #staying: Promise<void> | undefined
  #stopping = false

  constructor(dataDir: string, plan: DaemonPlan, opened: Opened, lent: { env: Record<string, string> } | undefined) {
    this.#lent = lent
    this.#removal = removalOf(dataDir)
    this.#dataDir = dataDir
    this.#plan = { ...plan }
    this.#opened = opened
    this.#bide = opened.supervisor
  }

  async start({ starter, tell }: Company): Promise<Address> {
    const { listen, port, transient } = this.#plan
    const admit = (peer: Peer, client?: string): void => this.#admit(peer, client)
    const guest = (credential: string): Guest | undefined =>
      this.#opened.extensions.find((one) => one.admit)?.admit?.(credential)
    const options = { token: keepToken(this.#dataDir), version: readVersion(), consoleDir: CONSOLE_DIR }
    const bridge = await listenOnPort(
      {
        ...options,
        bide: this.#opened.fleet?.bide ?? this.#bide,
        listen,
        port,
        admit,
        guest,
        methods: this.#methods(),
      },
      readAddress(this.#dataDir)?.port,
    )
    this.#bridge = bridge
    try {
      for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => this.#stop(signal))
      process.on('uncaughtExceptionMonitor', (error) => this.#log(`crashed: ${error.stack}`))
      watchFile(storeMark(this.#dataDir), { interval: REMOVAL_LOOK_MS, persistent: false }, () =>
        this.#noteRemoval(tell),
      )
      if (transient) this.#opened.core.onCommit((committed) => this.#stayIfSetToWork(committed))
      else await this.#wake()
      await this.#opened.fleet?.join((text) => {
        this.#log(text)
        tell?.(text)
      })
      if (!transient) keepStandingPlan(this.#dataDir, this.#plan)
      const address = this.#publish(bridge)
      this.#log(`Bide ${options.version} serves ${bridge.url}${transient ? ' until its last client has gone' : ''}`)
      this.#starter = starter
      if (starter) this.#tenancy.enter(starter)
      return address
    } catch (error) {
      await bridge.close()
      throw error
    }
  }

  /** The agents' output went with the folder, so their questions would go unseen if nobody were told. */
  #noteRemoval(tell?: Company['tell']): void {
    const removal = this.#removal()
    if (!removal) return
    this.#opened.core.problem(removal.message)
    tell?.(removal.message)
    if (this.#plan.transient) this.#stop('its data folder was removed')
  }

  #admit(peer: Peer, client: string | undefined): void {
    this.#noteRemoval()
    if (this.#stopping) throw new BideError('closed', 'The daemon is stopping; try again.')
    // A console tab that reconnected here would keep this daemon alive, and show holds whose timers do not run.
    if (this.#plan.transient && client !== COMMAND_CLIENT) {
      throw new BideError('unreachable', 'This daemon is only there for a command; `bide open` makes it a lasting one.')
    }
    this.#tenancy.enter(peer)
  }

  #methods(): Methods {
    const bide = this.#bide
    return {
      'daemon.keep': async (params) => {
        const { session } = argument.parse(params)
        if (session === undefined || !this.#tenancy.isLeased((await bide.get({ session })).id)) await this.#stay()
        return null
      },
      'daemon.adopt': async (params) => {
        if (this.#lent) this.#lent.env = adoption.parse(params).env
        return null
      },
      'daemon.lease': async (params, peer) => {
        const { session = '', pid } = argument.parse(params)
        const { id } = await this.#tenancy.lease(peer, bide.get({ session }), pid)
        // A dormant supervisor takes a session up at its first event, and this one changes nothing.
        const { core } = this.#opened
        if (!core.isAwake(id)) await core.dispatch(id, { type: 'user.configure' })
        return null
      },
      // `create` checks its own argument.
      'daemon.createLeased': (params, peer) => this.#tenancy.lease(peer, bide.create(params as Params<'create'>)),
      'daemon.renewEnvironment': async (params) => {
        const { session, env } = renewal.parse(params)
        const { core } = this.#opened
        // Another host's session keeps its own.
        if (core.context(session)?.is('supervised')) await core.renewEnvironment(session, env)
        return null
      },
      'daemon.hasUnwatched': async (params) => {
        const { core } = this.#opened
        const { session } = argument.parse(params)
        const atWork = AT_WORK_TAGS.flatMap((tag) => [...core.tagged(tag)])
        return atWork.some((id) => (session ?? id) === id && !core.isAwake(id))
      },
      'daemon.leave': async (params, peer) => {
        // The end of the channel that started this daemon may be seen later than this request.
        if (argument.parse(params).isStarter && this.#starter) await this.#tenancy.leave(this.#starter)
        await this.#tenancy.leave(peer)
        return { exiting: this.#stopping ? process.pid : null }
      },
      'daemon.stop': async (params) => {
        const unrecorded = argument.parse(params).all ? await this.#stopSessions() : undefined
        this.#stop('asked to')
        const trouble = this.#removal() ? REMOVED : unrecorded
        return { exiting: process.pid, ...(trouble && { trouble }) }
      },
    }
  }

  /** An agent's report or message has started a turn that no run follows, and nobody else would watch it. */
  #stayIfSetToWork({ events, context }: Committed): void {
    if (!this.#plan.transient || this.#stopping || this.#tenancy.isLeased(context.id)) return
    if (!events.some(({ type }) => type === 'agent.message')) return
    this.#staying = this.#stay().catch((error: unknown) => this.#log(`could not stay: ${messageOf(error)}`))
  }

  async #stay(): Promise<void> {
    if (this.#plan.transient) assertRoom(this.#dataDir)
    this.#plan.transient = false
    await this.#wake()
    const standing = readStandingPlan(this.#dataDir)
    keepStandingPlan(this.#dataDir, { ...standing, overrides: this.#plan.overrides })
    if (standing.fleet !== undefined && this.#plan.fleet === undefined) {
      this.#opened.core.problem('This daemon is not in the fleet of the one that crashed; run `bide daemon restart`.')
    }
    if (this.#bridge) this.#publish(this.#bridge)
    this.#log('stays until it is stopped')
  }

  #wake(): Promise<void> {
    const { wakeAll, extensions, fleet } = this.#opened
    const front = { bide: fleet?.bide ?? this.#bide, url: this.#bridge?.url, log: (text: string) => this.#log(text) }
    return (this.#waking ??= wakeAll().then(() => extensions.forEach((extension) => extension.serve?.(front))))
  }

  #publish({ url, port }: Bridge): Address {
    const address = { ...this.#plan, url, port, pid: process.pid }
    publishAddress(this.#dataDir, address)
    return address
  }

  async #suspend(session: string): Promise<void> {
    // The connections of a daemon that is stopping close too, but their runs go on with the next one.
    if (this.#stopping) return
    await this.#bide
      .stop({ session, keepInbox: true })
      .catch((error: unknown) => this.#log(`could not end the processes of ${session}: ${messageOf(error)}`))
    if (this.#opened.core.context(session)?.reportsTo) await this.#lastEffects()
    await this.#staying
  }

  /** Inbox items are kept, so that stopping hides no question. A session that Bide only watches is not its to end. */
  async #stopSessions(): Promise<typeof UNRECORDED | undefined> {
    const { core } = this.#opened
    const tags = ['live', ...AT_WORK_TAGS] as const
    const ids = [...new Set(tags.flatMap((tag) => [...core.tagged(tag)]))].filter(
      (id) => core.view(id)?.control === 'bide',
    )
    const stops = await Promise.allSettled(ids.map((session) => this.#bide.stop({ session, keepInbox: true })))
    const failures: unknown[] = stops.flatMap((stop) => (stop.status === 'rejected' ? stop.reason : []))
    for (const error of failures) if (!(error instanceof BideError && error.code === 'store_failed')) throw error
    return failures.length > 0 ? UNRECORDED : undefined
  }

  #lastEffects(): Promise<void> {
    return Promise.race([this.#opened.supervisor.settled(), delay(LAST_EFFECTS_MS)])
  }

  #stop(reason: string): void {
    if (this.#stopping) return
    this.#stopping = true
    // The request that led here is answered first.
    setImmediate(async () => {
      if (!this.#plan.transient) forgetStandingPlan(this.#dataDir)
      await this.#bridge?.close()
      if (this.#removal()) await this.#stopSessions().catch(() => {})
      if (this.#plan.transient) await this.#lastEffects()
      await this.#bide.close()
      withdrawAddress(this.#dataDir)
      this.#log(`stopped: ${reason}`)
      process.exit()
    })
  }

  #log(text: string): void {
    appendToLog(this.#dataDir, text)
  }
}
