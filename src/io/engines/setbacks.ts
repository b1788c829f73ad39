import type { EngineEvent } from '../../actors/contract/engine.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import { cutEnd } from '../../detect/cut-text.js'

// What every engine tells the user when it meets an ending or a request that is not the ordinary kind.

const MAX_CAUSE_CHARS = 2000
const MAX_NAME_CHARS = 100

export type TurnEnd = Extract<EngineEvent, { type: 'turn.ended' | 'failed' }>

/** The turn stopped short of its work, which is an error. Only a question in its last `reply` matters more. */
export function earlyEnd(cause: string, reply = ''): [...EngineEvent[], TurnEnd] {
  const message = `${cutEnd(cause.trim().replace(/\.$/, ''), MAX_CAUSE_CHARS)}. Send a message to go on.`
  const { kind, offer } = classifyTurn(reply)
  if (kind !== 'question' || offer) return [{ type: 'failed', failure: { kind: 'other', message } }]
  return [{ type: 'notice', text: message }, { type: 'turn.ended' }]
}

export function unknownEnding(title: string, name: string): string {
  return `${title} ended its turn with "${cutEnd(name, MAX_NAME_CHARS)}", which Bide does not know`
}

export function refusedRequest(title: string, name: string): EngineEvent {
  const cause = `${title} asked for ${cutEnd(name, MAX_NAME_CHARS)}, which Bide cannot answer, so it was refused`
  return { type: 'notice', text: `${cause}. If it is needed, go on in the agent's own terminal.`, card: true }
}
