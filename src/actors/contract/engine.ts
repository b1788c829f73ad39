import type { Answer, EngineCapabilities, EngineEvent, Json, Picture, Request } from '../../machines/engine-event.js'
import type { Ownership } from './ports.js'

export type {
  Answer,
  EngineCapabilities,
  EngineEvent,
  Failure,
  JobStart,
  Json,
  Picture,
  Question,
  Request,
} from '../../machines/engine-event.js'

/** An agent that does nothing by itself. */
export const NO_CAPABILITIES: Readonly<EngineCapabilities> = {
  inputDuringTurn: false,
  wakesItself: false,
  jobEvents: false,
  resume: false,
  cost: false,
  denialText: false,
}

/** A stdio MCP server, to be added to the user's own. */
export interface ToolServer {
  name: string
  command: string
  args: string[]
  env: Record<string, string>
  /** The tools that need no permission from the engine. */
  tools: string[]
}

export interface EngineLaunch {
  sessionId: string
  cwd: string
  /** The whole environment of the process. It holds `BIDE_SESSION`, and never the bridge's token. */
  env: Record<string, string>
  /** The program and its first arguments, in place of the engine's own. */
  command?: string[]
  /** The user's own arguments, for every start. */
  args: string[]
  model?: string
  /** Bide's standing instructions, to be added to the user's own. */
  instructions: string
  toolServer?: ToolServer
  /** The conversation to go on with. */
  conversationId?: string
  /** The last checkpoint of this session's previous process, for what carries over, such as the cost so far. */
  previous?: Json
  /** A private folder for this session's files. It may not exist yet, and is deleted with the session. */
  folder: string
  /** @internal Bide's own engines signal only the process that they started, and leave all else to this. */
  ownership?: Pick<Ownership, 'endEngine'>
}

/**
 * Hands events to Bide. They are committed together with `checkpoint`, the engine's own record of its process, read
 * offset and protocol state, and the promise resolves after that commit. Calls are committed in the order made, and
 * never reject. Await one before reading more.
 */
export type Report = (events: EngineEvent[], checkpoint?: Json) => Promise<void>

/** One process of an engine. `send` and `answer` are called one at a time, in order. */
export interface EngineProcess {
  /**
   * Gives the agent a message, once any handshake is done, and resolves when it is written. After a crash it may be
   * called again with the same id, which must not start a second turn if the first is known to have arrived.
   * A rejection counts as a lost connection.
   */
  send(message: { id: string; text: string; images?: Picture[] }): Promise<void>
  /** Answers a request, also one that was opened before a restart. A repeat is harmless. */
  answer(request: Request, answer: Answer): Promise<void>
  /** For `takeBack`: asks the agent to drop a message. It resolves after `message.withdrawn`, or once it is too late. */
  withdraw?(id: string): Promise<void>
  /** Asks for the turn to be cancelled. Report `turn.ended` with `interrupted` when it is. */
  interrupt(): Promise<void>
  /** Ends the process, politely and then by force, and resolves when it is gone. It reports nothing more. */
  close(): Promise<void>
  /** Lets go of the process and leaves it running, with no timer or handle left. It reports nothing more. */
  detach(): void
}

export interface EngineCheck {
  installed: boolean
  version?: string
  /** The version that Bide was tested with, if this one is newer. */
  newerThan?: string
  /** Left out when it cannot be told without calling the model. */
  loggedIn?: boolean
  /** What is wrong and how to cure it. */
  problem?: string
}

/** Translates one agent's protocol. It makes no decision about waiting. */
export interface Engine {
  name: string
  capabilities: EngineCapabilities
  /**
   * Starts a process and resolves without waiting for its handshake. A start that fails reports `process.exited` with
   * a `failure`; a rejection is shown to the user as it is.
   */
  start(launch: EngineLaunch, report: Report): Promise<EngineProcess>
  /**
   * Picks up the process that an earlier supervisor left, and resolves once all that it wrote meanwhile is reported.
   * If it has died, report that output and then `process.exited`. Without this method, a restart resumes the engine.
   */
  attach?(launch: EngineLaunch, checkpoint: Json, report: Report): Promise<EngineProcess>
  /**
   * Ends any process of the session that still runs. Bide calls it after a crash that may have come between a `start`
   * and the commit of its first report, when it has no checkpoint to attach to.
   */
  endStrays?(launch: EngineLaunch): Promise<void>
  /** Whether the program is there. It starts nothing. The first engine that is there is the default. */
  isInstalled?(env: Record<string, string>, command?: string[]): boolean
  /** For `bide doctor`. It may run the program, but never calls the model. */
  check?(env: Record<string, string>): Promise<EngineCheck>
  /** The command that goes on with the conversation in the engine's own terminal UI. */
  terminalCommand?(launch: EngineLaunch): string[]
}
