import { z } from 'zod'
import type { Wire } from '../process/translator.js'
import { readFailure, turnError } from './codex-failures.js'
import { callCodex, type CodexState } from './codex-state.js'
import { closeCalls } from './codex-tool-calls.js'

const turnParams = z.object({
  threadId: z.string(),
  turn: z.object({
    id: z.string(),
    status: z.string(),
    error: turnError.nullish(),
    items: z.array(z.object({ type: z.string(), text: z.string().nullish() })).default([]),
  }),
})

type Turn = z.infer<typeof turnParams>['turn']

export function startTurn(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, turn } = turnParams.parse(params)
  state.turns[threadId] = turn.id
  if (threadId !== state.threadId) {
    return wire.emit({ type: 'job.started', job: { id: threadId, kind: 'agent', description: 'a sub-agent' } })
  }
  wire.emit({ type: 'turn.started' })
  if (state.cancelling) cancelTurn(state, wire)
}

/** A turn that has been asked for has no id yet, and is cancelled when it gets one. */
export function cancelTurn(state: CodexState, wire: Wire): void {
  const { threadId } = state
  const turnId = state.turns[threadId ?? '']
  state.cancelling = true
  if (turnId) callCodex(state, wire, 'turn/interrupt', { threadId, turnId })
}

export function endTurn(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, turn } = turnParams.parse(params)
  delete state.turns[threadId]
  closeCalls(state, threadId, turn.status === 'interrupted', wire)
  for (const [id, thread] of Object.entries(state.requests)) {
    if (thread !== threadId) continue
    delete state.requests[id]
    wire.emit({ type: 'request.closed', id })
  }
  if (threadId === state.threadId) return endOwnTurn(state, turn, wire)
  delete state.tokenTotals[threadId]
  const how = turn.status === 'completed' ? 'finished' : turn.status === 'failed' ? 'failed' : 'was interrupted'
  wire.emit({ type: 'job.ended', id: threadId, how })
}

function endOwnTurn(state: CodexState, turn: Turn, wire: Wire): void {
  state.cancelling = false
  state.retries = 0
  // Bide keeps a question that closes unanswered in the inbox, and the next message answers it.
  for (const id of state.asked.splice(0)) wire.emit({ type: 'request.closed', id })
  if (turn.status === 'failed') {
    const failure = readFailure(turn.error ?? { message: 'it gave no cause' }, state.limitResetAt, wire.now)
    return wire.emit({ type: 'failed', failure })
  }
  if (turn.status === 'interrupted') return wire.emit({ type: 'turn.ended', interrupted: true })
  wire.emit({ type: 'turn.ended', text: turn.items.findLast(({ type }) => type === 'agentMessage')?.text ?? undefined })
}
