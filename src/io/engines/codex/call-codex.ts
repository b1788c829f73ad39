import type { Wire } from '../process/translator.js'
import type { CodexState } from './codex-state.js'

/** Sends a request. Its id names its method, so that a later supervisor can read the response with no table. */
export function callCodex(state: CodexState, wire: Wire, method: string, params: object): void {
  wire.write({ id: `${method}#${++state.serial}`, method, params })
}

export function methodOf(id: string): string {
  return id.slice(0, id.lastIndexOf('#'))
}

/** In mid-turn Codex adds this to the turn. Unlike `turn/steer`, it cannot miss a turn that has just ended. */
export function sendInput(state: CodexState, wire: Wire, text: string, id?: string): void {
  const input = [{ type: 'text', text }]
  callCodex(state, wire, 'turn/start', { threadId: state.threadId, clientUserMessageId: id, input })
}
