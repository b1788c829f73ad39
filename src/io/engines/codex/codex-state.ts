import { z } from 'zod'
import type { Picture } from '../../../actors/contract/engine.js'
import { goalState } from '../goal.js'
import type { Wire } from '../process/translator.js'

/** Sends a request. Its id names its method, so that a later supervisor can read the response with no table. */
export function callCodex(state: CodexState, wire: Wire, method: string, params: object): void {
  wire.write({ id: `${method}#${++state.serial}`, method, params })
}

export function methodOf(id: string): string {
  return id.slice(0, id.lastIndexOf('#'))
}

/** In mid-turn Codex adds this to the turn. Unlike `turn/steer`, it cannot miss a turn that has just ended. */
export function sendInput(state: CodexState, wire: Wire, text: string, id?: string, images: Picture[] = []): void {
  const input = [{ type: 'text', text }, ...images.map(({ path }) => ({ type: 'localImage', path }))]
  callCodex(state, wire, 'turn/start', { threadId: state.threadId, clientUserMessageId: id, input })
}

const openCall = z.object({
  threadId: z.string(),
  type: z.string(),
  summary: z.string(),
  command: z.string().optional(),
  diff: z.string().optional(),
  /** `job` once the agent has gone on without it; `cancelled` from an interrupt until it is ended. */
  as: z.enum(['call', 'job', 'cancelled']),
})

export const codexState = z.object({
  /** Null until the handshake is done. */
  threadId: z.string().nullable(),
  /** Codex cannot resume a thread that has had no turn, so its id is not reported before. */
  resumable: z.boolean(),
  /** The user's own developer instructions, kept only during the handshake. */
  ownInstructions: z.string(),
  choseSandbox: z.boolean(),
  /** Bide's MCP server did not start. */
  withoutTools: z.boolean(),
  /** A hash of the standing instructions that the thread has. */
  instructed: z.string(),
  /** The turn under way in each thread, the sub-agents' included. */
  turns: z.record(z.string(), z.string()),
  tokenTotals: z.record(z.string(), z.number()),
  cancelling: z.boolean(),
  calls: z.record(z.string(), openCall),
  /** The thread of each request that awaits an answer. */
  requests: z.record(z.string(), z.string()),
  /** Questions that the agent asked without waiting, and that nobody has answered. */
  asked: z.array(z.string()),
  ...goalState.shape,
  /** Why the turn stops short, if it ends with no more work of the model. */
  hookStop: z.string().optional(),
  /** The plan that this turn has proposed. */
  plan: z.string().optional(),
  limitResetAt: z.number().nullable(),
  /** How often Codex has tried again since the model last answered. */
  retries: z.number(),
  lastWarning: z.string(),
  serial: z.number(),
})

export type CodexState = z.infer<typeof codexState>
export type OpenCall = z.infer<typeof openCall>

export function initialState(previous?: CodexState): CodexState {
  return {
    threadId: null,
    resumable: false,
    ownInstructions: '',
    choseSandbox: false,
    withoutTools: false,
    instructed: previous?.instructed ?? '',
    turns: {},
    tokenTotals: previous?.tokenTotals ?? {},
    cancelling: false,
    calls: {},
    requests: {},
    asked: [],
    limitResetAt: null,
    retries: 0,
    lastWarning: previous?.lastWarning ?? '',
    serial: 0,
  }
}
