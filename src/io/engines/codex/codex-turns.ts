import { z } from 'zod'
import type { Wire } from '../process/translator.js'
import { earlyEnd, unknownEnding } from '../setbacks.js'
import { readFailure, turnError } from './codex-failures.js'
import { callCodex, type CodexState } from './codex-state.js'
import { closeCalls } from './codex-tool-calls.js'

// An end that did not parse would leave its turn open, so all but the ids may be of any shape.
const turnParams = z.object({
  threadId: z.string(),
  turn: z.object({
    id: z.string(),
    status: z.string().catch('no status'),
    error: turnError.nullish().catch(null),
    items: z.array(z.object({ type: z.string(), text: z.string().nullish() })).catch([]),
  }),
})

type Turn = z.infer<typeof turnParams>['turn']

export function startTurn(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, turn } = turnParams.parse(params)
  state.turns[threadId] = turn.id
  if (threadId !== state.threadId) {
    return wire.emit({ type: 'job.started', job: { id: threadId, kind: 'agent', description: 'a sub-agent' } })
  }
  state.goalFellShort = undefined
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
  const { hookStop, goalFellShort, plan } = state
  state.hookStop = state.goalFellShort = state.plan = undefined
  if (turn.status === 'failed') {
    const error = turn.error ?? { message: 'it gave no cause' }
    return wire.emit({ type: 'failed', failure: readFailure(error, state.limitResetAt, wire.now, wire.launch.env.TZ) })
  }
  if (turn.status === 'interrupted') return wire.emit({ type: 'turn.ended', interrupted: true })
  const said = turn.items.findLast(({ type }) => type === 'agentMessage')?.text ?? undefined
  const shortfall = goalFellShort && [goalFellShort, said].filter(Boolean).join(': ')
  const cause = turn.status === 'completed' ? (hookStop ?? shortfall) : unknownEnding('Codex', turn.status)
  if (cause) return wire.emit(...earlyEnd(cause, said))
  // In its plan mode Codex takes the plan out of the message, and reports it by itself.
  const text = plan === undefined ? said : `${said ?? ''}\n\n<proposed_plan>\n${plan}\n</proposed_plan>`.trim()
  wire.emit({ type: 'turn.ended', text })
}

const hookParams = z.object({
  threadId: z.string(),
  run: z.object({ eventName: z.string(), status: z.string(), entries: z.array(z.object({ text: z.string() })) }),
})

/** To block these events is to stop the turn. A block of any other sends the agent back to work. */
const GATES_THE_TURN = ['sessionStart', 'userPromptSubmit', 'preModelRequest', 'postModelRequest']
const MAX_REASON_CHARS = 2000

/** Codex calls a turn completed also when a hook stopped it. */
export function readHook(state: CodexState, params: unknown, wire: Wire): void {
  const { threadId, run } = hookParams.parse(params)
  if (threadId !== state.threadId) return
  if (run.status === 'blocked' && run.eventName === 'stop') return wire.emit({ type: 'reply.ended' })
  if (run.status !== 'stopped' && !(run.status === 'blocked' && GATES_THE_TURN.includes(run.eventName))) return
  const reason = run.entries.map(({ text }) => text).join(' ') || 'it gave no reason'
  state.hookStop = `Codex was stopped by a ${run.eventName} hook: ${reason.slice(0, MAX_REASON_CHARS)}`
  wire.emit({ type: 'notice', text: state.hookStop })
}
