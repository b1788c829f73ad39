import type { AnyStateMachine, EventObject } from 'xstate'
import type { AllowRule } from '../detect/allow-rule.js'
import type { Sent, SessionEvent } from '../machines/session/events.js'
import type { Session } from '../machines/session/modes.js'
import type { TaskEffect } from '../machines/session/task-model.js'
import type { Results } from './contract/api.js'
import type { EngineEvent, EngineLaunch, Request, ToolServer } from './contract/engine.js'
import type { Action, Params } from './contract/params.js'
import type { Front, Guest } from './contract/phone.js'
import type { Clock, Notifier, Ownership, RunCommand, Store, Write } from './contract/ports.js'
import type { Settings } from './contract/settings.js'
import type { BideEvent, SessionView } from './contract/views.js'
import type { NewSession, SessionMaker } from './host/session-maker.js'
import type { Persisted } from './host/step-actor.js'

// The core draws and upgrades the command watch with its other charts, and leaves the measuring to an extension.
export { deservesCard, hasRunLong, LONG_MS, mayStopAutomatically } from '../machines/command-watch-rules.js'
export { commandWatchMachine } from '../machines/command-watch.js'
// A task's first data, and its words to the agent, are the chart's.
export { newTask } from '../machines/session/context.js'
export { quotedResult } from '../machines/session/prompts.js'
export type { NewSession }

/** The indexes of sessions. `live` ones have an engine process, a job or a `wait` call. A `ready` one is queued, and waits only for a `slot`. */
export type Tag = 'all' | 'live' | 'inbox' | 'slot' | 'ready' | `status:${string}`

/** One commit of a session. */
export interface Committed {
  events: SessionEvent[]
  context: Session
  /** It is made when it is first read, so look at `context` first where that can tell. */
  readonly view: SessionView
}

/** A feature's own kind of durable actor. One that reaches a final state is erased once its effects are done. */
export interface ActorKind<Context, Event, Effect> {
  /** It emits its effects, and does no I/O. Its id is the first key part of the actors' records. */
  machine: AnyStateMachine
  /** Stands before an id in a message, as in "The watch of command". */
  noun: string
  /**
   * Called after the commit, for one effect of an actor at a time, with its latest context. After a crash it may be
   * called again, as a repeat. A rejection is reported, and the effect is not tried again.
   */
  perform(effect: Effect, context: Context, how: { isRepeat: boolean }): Promise<void>
  /** An actor's next deadline, and the event that must clear or move it. */
  deadline?(snapshot: Persisted<Context>): { dueAt: number; event(now: number): Event } | undefined
}

/** The actors of one kind. No two actors share an id, whatever their kinds. */
export interface DurableActors<Context, Event, Effect, Input> {
  /** As last committed. Undefined once it has ended. */
  get(id: string): Persisted<Context> | undefined
  all(): Persisted<Context>[]
  /**
   * Starts the actor from `input` if there is none, and without that does nothing. Resolves after the commit. Rejects
   * if the store fails, or the chart still throws after its restarts.
   */
  send(id: string, event: Event, input?: Input): Promise<Persisted<Context> | undefined>
  /** Resolves when its committed effects are done, so `perform` must not wait for it. */
  drained(id: string): Promise<void>
  /** The effects that an event would have. Nothing is changed. */
  wouldEmit(id: string, event: Event): Effect[]
}

/** What an extension may use of the supervisor. It is no part of the public API. */
export interface Core {
  clock: Clock
  /** An extension keeps its own records under a first key part of its own. */
  store: Store
  dataDir: string
  /** Opened for a few sessions only: leave the others alone until `wakeAll`. */
  isAwake(id: string): boolean
  /** The supervisor's settings, with a session's own on top. */
  settings(sessionId?: string): Settings
  /** The id of the session that a name or the start of an id names. Throws if there is not exactly one. */
  resolve(session: string): string
  /** As last committed. */
  context(id: string): Session | undefined
  view(id: string): SessionView | undefined
  tagged(tag: Tag): Iterable<string>
  launch(id: string): EngineLaunch
  /** Lays variables over those that a session keeps for its engine's next start. */
  renewEnvironment(id: string, env: Record<string, string>): Promise<void>
  sessionOfCredential(credential: string): string | undefined
  /** Calls an action as a client would. */
  call<Name extends Action>(name: Name, params: Params<Name>): Promise<Results[Name]>
  /** Checks what `create` was given, but for a task's fields, and makes nothing yet. */
  plan(params: Params<'create'>): NewSession
  maker: Pick<SessionMaker, 'make' | 'madeFor' | 'newId' | 'nameFor' | 'isFree'>
  /** A session that is not on this machine, by its name or the start of its id. */
  findElsewhere(session: string): SessionView | undefined
  /** Creates a session that Bide only watches. Its events come through `report`. */
  createAttached(session: { engine: string; cwd: string; conversationId: string; pid?: number }): Promise<string>
  /** Resolves after the commit. Rejects if the session refuses the event or the store fails. */
  dispatch(id: string, event: SessionEvent): Promise<Committed>
  /** Commits an event ahead of what the session's engine has yet to report, and tries until the store takes it. */
  insist(id: string, event: SessionEvent): Promise<Committed>
  /** Hears of each commit that fails. */
  onStoreFailure(listener: (error: Error) => void): () => void
  /** Ends a session's processes as Stop does, and commits nothing. */
  endProcesses(id: string): Promise<void>
  /** Takes events as if the session's engine had reported them. It retries a failed commit, and never rejects. */
  report(id: string, events: EngineEvent[]): Promise<void>
  /** Resolves when a session's engine has been given all that is committed for it. */
  drained(id: string): Promise<void>
  onCommit(listener: (committed: Committed) => void): () => void
  /** Sends subscribers an event that is not stored. */
  announce(event: Extract<BideEvent, { type: 'attention' }>): void
  /** Has the host run a kind of actor as it runs the sessions. Call it in the extension's factory. */
  durable<Context, Event extends EventObject, Effect extends EventObject, Input>(
    kind: ActorKind<Context, Event, Effect>,
  ): DurableActors<Context, Event, Effect, Input>
  /** Counts work in progress, so that `settled` waits for it. */
  track<Result>(work: Promise<Result>): Promise<Result>
  /** Delivers an agent's message to a session that is not on this machine. False if there is none. */
  deliverElsewhere(session: string, message: Sent<'agent.message'>): Promise<boolean>
  /** Records trouble that belongs to no session, for `status`. */
  problem(text: string): void
}

export type Handlers = { [Name in Action]: (params: Params<Name>) => Results[Name] | Promise<Results[Name]> }

/** A part of Bide that stands beside the sessions. Its factory takes the `Core` and starts nothing. */
export interface Extension {
  /** The actions that it serves. Their arguments are already checked. */
  actions?: Partial<Handlers>
  /** Actions that it serves in the place of others, which it is given to call. */
  around?(inner: Handlers): Partial<Handlers>
  /** Called once every session is taken up. */
  awake?(): void
  /** Carries out what a session asks of its worktree or its check. */
  performTask?(sessionId: string, effect: TaskEffect): Promise<void>
  /** Called on Stop, to end the commands that it runs for the session. */
  endCommands?(sessionId: string): Promise<void>
  /** What all sessions have cost since midnight. */
  spentTodayUsd?(): number
  /** Called when a session that is not on this machine has changed or gone. */
  changedElsewhere?(id: string, view?: SessionView): void
  /** Lets go of what a session has outside the store, or refuses its deletion. It must send the session nothing. */
  beforeRemove?(id: string, how: { dryRun: boolean }): Promise<void>
  /** Called after a session's deletion is committed. */
  removed?(id: string): void
  /** Called once the store is open, before any engine is picked up or deadline fires. */
  start?(): void | Promise<void>
  /** Called once the supervisor is there to stay, and every session is taken up. */
  serve?(front: Front): void
  /** The device that a credential or a pairing code names. Nothing if it is neither, and it throws if it is not valid. */
  admit?(credential: string): Guest | undefined
  /** The user's rule that allows a request. */
  ruleFor?(session: Session, request: Request): AllowRule | undefined
  /** Texts that no agent's environment may hold. */
  secrets?(): string[]
  /** Leaves no timer or handle. */
  close?(): void | Promise<void>
  notify?: Notifier['notify']
  runCommand?: RunCommand
  /** The MCP server to give a session's engine. */
  toolServer?(session: { id: string; credential: string }): ToolServer
  /** Job events and notices to apply just before a turn's end is decided. What came before that end is already committed. */
  beforeTurnEnd?(sessionId: string): Promise<SessionEvent[]>
  ownership?: Ownership
  /** Called on Stop with a function that closes the engine. It calls that, and ends all else that the session started. */
  endProcesses?(sessionId: string, closeEngine: () => Promise<void>): Promise<void>
  /** More writes for the transaction of a session's commit. */
  writesFor?(commit: Committed): Write[]
  /** More writes for the transaction that deletes a session. */
  erasing?(id: string): Write[]
  /** Erases what it keeps of a deleted session that was to leave nothing. */
  forget?(sessionId: string): Promise<void>
  /** A session that is not on this machine, by its name or the start of its id. */
  findElsewhere?(session: string): SessionView | undefined
  /** Delivers a message to a session that is not on this machine. False if there is none. */
  deliverElsewhere?(session: string, message: Sent<'agent.message'>): Promise<boolean>
}

export type CommandWatch = Required<Pick<Extension, 'beforeTurnEnd' | 'endProcesses' | 'ownership'>> & Extension
