import type { z } from 'zod'
import type {
  Answer,
  EngineEvent,
  EngineLaunch,
  EngineProcess,
  Failure,
  Request,
} from '../../../actors/contract/engine.js'

/** What a translator may know and do during one step. Its events and state are committed before its lines are written. */
export interface Wire {
  launch: EngineLaunch
  /** Differs for each process of a session and lasts through a restart, so it can make an id unique. */
  runId: string
  /** Milliseconds since the epoch. */
  now: number
  /** The end of what the engine has written to its standard error. */
  stderr(): string
  emit(...events: EngineEvent[]): void
  /** Writes one line of JSON to the engine. A crash of Bide does not lose it. */
  write(message: object): void
  /** Ends the process after this step, and reports `process.exited` with this failure. */
  abort(failure: Failure): void
}

export interface Exit {
  /** Finishes the sentence "The engine …", as in "exited with code 1". */
  how: string
  /** The end of its standard error. */
  stderr: string
}

/**
 * One protocol of JSON lines. Each method is synchronous, changes `state` in place and acts only through `wire`.
 * The state is stored with every commit, so it must be small and survive JSON.
 */
export interface Translator<State> {
  /** Reads a stored state. A process whose state does not parse is ended, and its conversation resumed. */
  schema: z.ZodType<State>
  /** `previous` is the last state of the session's previous process. */
  initial(launch: EngineLaunch, previous: State | undefined): State
  /** Begins the handshake. */
  open(state: State, wire: Wire): void
  /** Whether the handshake is done. `send` and `interrupt` wait for it. */
  isReady(state: State): boolean
  /** Takes one JSON object. If it returns false or throws, the line is kept as `unknown`. */
  read(state: State, message: Record<string, unknown>, wire: Wire): boolean
  /** Is not called again for an id that this process was given, unless a turn broke off before it was read. */
  send(state: State, message: Parameters<EngineProcess['send']>[0], wire: Wire): void
  /** The slash commands that the agent runs, or undefined until it has said. With this, no other is sent to it. */
  commands?(state: State): string[] | undefined
  answer(state: State, request: Request, answer: Answer, wire: Wire): void
  /** Called only in a turn. If the turn does not end soon after, the process is ended. */
  interrupt(state: State, wire: Wire): void
  /** For `takeBack`: asks the agent to drop a message. `isWithdrawing` holds until it has answered. */
  withdraw?(state: State, id: string, wire: Wire): void
  isWithdrawing?(state: State): boolean
  /** When `tick` is next wanted, in ms since the epoch. `tick` must move or clear it. */
  dueAt?(state: State): number | undefined
  tick?(state: State, wire: Wire): void
  /** The process has exited: the last chance to emit what was held back. */
  flush?(state: State, wire: Wire): void
  /** A better cause for an exit than "lost connection", or than "did not start" before the handshake. */
  explainExit?(state: State, exit: Exit): Failure | undefined
}
