import type { AnyEventObject } from 'xstate'
import { sessionMachine } from '../../machines/session.js'
import type { SessionContext } from '../../machines/session/context.js'
import { type Effect, scaled } from '../../machines/session/draft.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { type Session, sessionOf } from '../../machines/session/modes.js'
import { standingInstructions } from '../../machines/session/prompts.js'
import { BideError } from '../contract/bide-error.js'
import type { EngineEvent, EngineLaunch } from '../contract/engine.js'
import type { Settings } from '../contract/settings.js'
import type { SessionView } from '../contract/views.js'
import type { Committed } from '../extension.js'
import { unknownSession } from '../store/directory.js'
import { keys } from '../store/keys.js'
import { deadlinesIn, type SessionRecord, thinAt } from '../store/session-record.js'
import { Adviser } from './adviser.js'
import { MAX_DEADLINES_AT_ONCE } from './change.js'
import type { Host, Kind } from './host.js'
import { SessionChange } from './session-change.js'
import { SessionEffects } from './session-effects.js'

/** An event, or how to make it from the session as it stands when its turn comes. */
export type Dispatched = SessionEvent | ((change: SessionChange) => SessionEvent)

const HAS_RECEIPT = new Set<SessionEvent['type']>([
  'user.send',
  'agent.message',
  'event.arrived',
  'agent.tell',
  'report.bounced',
])

/** How often a stream's signs of life are committed. The windows that they restart last minutes. */
const ACTIVITY_EVERY_MS = 5000

const bearsOnJobs = ({ type }: EngineEvent): boolean => /^(tool|job|process)\./.test(type)

/** A user may well have exported a bot's token in the shell that starts a session. */
function withoutSecrets(env: Record<string, string>, { extensions }: Host): Record<string, string> {
  const secrets = extensions.flatMap((extension) => extension.secrets?.() ?? [])
  return Object.fromEntries(
    Object.entries(env).filter(([, value]) => !secrets.some((secret) => value.includes(secret))),
  )
}

/** A `--model` among the user's own arguments would outrank the one that they have chosen since. */
function withoutModel(args: string[]): string[] {
  return args.filter((word, at) => !/^--model(=|$)/.test(word) && args[at - 1] !== '--model')
}

/** A sign of life that brings no checkpoint, so soon after another that it would only move a deadline by seconds. */
function isOldNews(
  change: SessionChange,
  events: EngineEvent[],
  engine: Partial<SessionRecord['engine']> | undefined,
  now: number,
): boolean {
  const { history, snapshot, backlog } = change.record
  if (!engine || 'checkpoint' in engine || events.length !== 1 || events[0]?.type !== 'activity') return false
  return !!history?.run && backlog.length === 0 && now < snapshot.context.updatedAt + scaled(change, ACTIVITY_EVERY_MS)
}

/** The sessions, as a kind of durable actor. There are three ways into one: a request, its engine, and a deadline. */
export class Sessions implements Kind {
  readonly machine = sessionMachine
  readonly noun = 'Session'
  /** An engine's effects keep their own order, and a slow notification must not hold them up. */
  readonly effectsInOrder = false
  readonly effects: SessionEffects
  readonly #adviser: Adviser
  readonly #waiting = new Set<(error: BideError) => void>()

  constructor(private readonly host: Host) {
    this.effects = new SessionEffects(host)
    this.#adviser = new Adviser(host)
  }

  record(id: string): SessionRecord | undefined {
    return this.host.directory.record(id)
  }

  recover(id: string): Promise<void> {
    return this.effects.recover(id)
  }

  perform(id: string, effect: AnyEventObject, isRepeat: boolean): Promise<void> {
    return this.effects.perform(id, effect as Effect, isRepeat)
  }

  quarantine(id: string, why: string): void {
    this.host.tree.drop(id)
    this.host.directory.quarantine(id, why)
  }

  /** The supervisor's settings, with a session's own on top. */
  settingsOf(context: SessionContext | undefined): Settings {
    const { settings } = this.host
    return context && Object.keys(context.overrides).length > 0 ? { ...settings, ...context.overrides } : settings
  }

  /** How to start or resume a session's engine. */
  launchOf(id: string): EngineLaunch {
    const { host } = this
    const record = host.directory.record(id)
    const stored = host.launches.read(id)
    if (!record || !stored) throw unknownSession(id)
    const context = sessionOf(record.snapshot)
    const { credential, clientId, env, ...given } = stored
    const toolServer = host.extensions.find((extension) => extension.toolServer)?.toolServer?.({ id, credential })
    const ownership = host.extensions.find((extension) => extension.ownership)?.ownership
    return {
      ...given,
      ...(context.model && { model: context.model, args: withoutModel(given.args) }),
      sessionId: id,
      cwd: context.cwd,
      env: { ...withoutSecrets(env, host), BIDE_SESSION: id },
      instructions: standingInstructions(this.settingsOf(context), {
        hasTools: !!toolServer && !context.is('attached'),
      }),
      folder: host.ports.sessionFolder(id),
      ...(toolServer && { toolServer }),
      ...(ownership && { ownership }),
      ...(context.conversationId !== null && { conversationId: context.conversationId }),
      ...(record.engine.checkpoint !== null && { previous: record.engine.checkpoint }),
    }
  }

  /** Resolves after the commit. A repeated message commits nothing. */
  dispatch(id: string, given: Dispatched): Promise<Committed> {
    return this.host.waker.wake(id)?.then(() => this.dispatchAwake(id, given)) ?? this.dispatchAwake(id, given)
  }

  /** For the effects of a session, which may be part of its waking and cannot wait for that. */
  dispatchAwake(id: string, given: Dispatched, options?: { persistent: boolean }): Promise<Committed> {
    const run = async (): Promise<Committed> => {
      const change = SessionChange.of(this.host, id)
      const event = typeof given === 'function' ? given(change) : given
      if (!this.#takeReceipt(change, event)) return change.unchanged()
      const refusal = change.applyOrSetAside(event)
      if (refusal === null) return change.commit()
      if (refusal !== 'setAside') throw new BideError(refusal.code, refusal.message)
      const { view } = await change.commit()
      throw new BideError('internal', view.inbox?.text ?? `Bide failed on "${event.type}"; report this as a bug.`)
    }
    return this.host.queue.enqueue(id, run, options)
  }

  /** Commits an engine's events with its checkpoint. It never rejects. */
  async report(id: string, events: EngineEvent[], engine?: Partial<SessionRecord['engine']>): Promise<void> {
    let unread = events
    const run = async (): Promise<void> => {
      for (let more = true; more;) {
        const change = SessionChange.of(this.host, id)
        if (isOldNews(change, unread, engine, this.host.clock.now())) return
        Object.assign(change.record.engine, engine)
        change.record.backlog = await this.#applyReported(change, [...change.record.backlog, ...unread])
        await change.commit()
        unread = []
        more = change.record.backlog.length > 0
      }
    }
    await this.host.queue
      .enqueue(id, run, { persistent: true })
      .catch((error: unknown) => this.host.noteFailure(this, id, error))
  }

  async fire(id: string): Promise<SessionChange> {
    const { clock, startedAt } = this.host
    const change = SessionChange.of(this.host, id)
    for (let fired = 0; ; fired += 1) {
      const [next] = deadlinesIn(change.record.snapshot)
      if (!next || next.dueAt > clock.now()) break
      const event: SessionEvent = { type: `due.${next.kind}`, ...(next.dueAt < startedAt && { missed: true }) }
      if (fired > 2 * MAX_DEADLINES_AT_ONCE) throw new Error(`its ${next.kind} deadline does not clear`)
      if (next.kind === 'droppedSignal') await this.#findJobs(change)
      if (fired === MAX_DEADLINES_AT_ONCE) change.setAside(event, 'its deadline does not clear')
      else change.applyOrSetAside(await this.#adviser.advise(change, event))
    }
    const isOld = !change.hasSteps && thinAt(change.record) <= clock.now()
    if (isOld) change.writes.push(...this.host.history.thin(id, change.record))
    return change
  }

  /** Resolves with the session once it is committed in a state that passes the test. */
  until(id: string, isDone: (context: Session) => boolean): Promise<SessionView> {
    const { directory, commits } = this.host
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const context = directory.context(id)
        const view = context && isDone(context) && directory.view(id)
        if (!view) return
        cancel()
        this.#waiting.delete(reject)
        resolve(view)
      }
      const cancel = commits.add(({ context }) => context.id === id && check())
      this.#waiting.add(reject)
      check()
    })
  }

  close(): void {
    this.effects.close()
    for (const reject of this.#waiting)
      reject(new BideError('closed', 'The supervisor closed first; the next one finishes this.'))
  }

  /** Applies events until a turn's end that must wait for those before it to be committed. Returns the rest. */
  async #applyReported(change: SessionChange, events: EngineEvent[]): Promise<EngineEvent[]> {
    const isWatched = this.host.extensions.some(({ beforeTurnEnd }) => beforeTurnEnd)
    let isUncommitted = false
    for (const [index, event] of events.entries()) {
      if (event.type === 'turn.ended' && !event.interrupted && isWatched) {
        if (isUncommitted) return events.slice(index)
        await this.#findJobs(change)
      }
      isUncommitted ||= bearsOnJobs(event)
      change.applyOrSetAside(await this.#adviser.advise(change, event))
    }
    return []
  }

  async #findJobs(change: SessionChange): Promise<void> {
    const { id } = change
    for (const extension of this.host.extensions) {
      const found = await extension
        .beforeTurnEnd?.(id)
        .catch((error: unknown) => this.host.noteFailure(this, id, error))
      for (const event of found ?? []) if (this.#takeReceipt(change, event)) change.applyOrSetAside(event)
    }
  }

  /** False for a message that the session has had before. */
  #takeReceipt(change: SessionChange, event: SessionEvent): boolean {
    if (!HAS_RECEIPT.has(event.type) || !('id' in event) || event.id === undefined) return true
    const key = keys.receipt(change.context.id, event.id)
    if (this.host.ledger.store.get(key) !== undefined) return false
    change.writes.push({ key, value: '' })
    return true
  }
}
