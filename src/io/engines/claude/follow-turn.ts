import type { Wire } from '../process/translator.js'
import type { ClaudeState } from './claude-state.js'
import { reportEndedJobs } from './follow-jobs.js'

/** The CLI saves a message shortly after it takes it: not yet when it calls the model, but within 300 ms. */
const SAVED_AFTER_MS = 1000

export function beginTurn(state: ClaudeState, wire: Wire): void {
  state.dueAt.emptyTurn = undefined
  state.filingOldJobs = undefined
  if (state.turn) return
  reportEndedJobs(state, wire)
  state.turn = {}
  wire.emit({ type: 'turn.started' })
}

/** A receipt now would lose the message if the CLI died before saving it. */
export function takeMessage(state: ClaudeState, uuid: string, wire: Wire): void {
  const message = state.unread[uuid]
  if (!message) return
  beginTurn(state, wire)
  message.taken = true
  state.dueAt.receipts ??= wire.now + SAVED_AFTER_MS
}

/** The conversation is on the CLI's disk, so it can be resumed, and what the CLI has taken is safe. */
export function confirmSaved(state: ClaudeState, wire: Wire): void {
  state.dueAt.receipts = undefined
  if (state.sessionId && state.sessionId !== state.conversationId) {
    state.conversationId = state.sessionId
    wire.emit({ type: 'ready', conversationId: state.sessionId })
  }
  for (const [uuid, { id, taken }] of Object.entries(state.unread)) {
    if (!taken) continue
    delete state.unread[uuid]
    wire.emit({ type: 'message.read', id })
  }
}
