import { z } from 'zod'
import type { Translator, Wire } from '../process/translator.js'
import { refusedRequest } from '../setbacks.js'
import { answerAsked } from './async-questions.js'
import { continueHandshake, failHandshake, INITIALIZE } from './codex-handshake.js'
import { callCodex, codexState, type CodexState, initialState, methodOf, sendInput } from './codex-state.js'
import { endCancelledCommands } from './codex-tool-calls.js'
import { cancelTurn } from './codex-turns.js'
import { readNotification } from './read-notification.js'
import { serverRequests } from './server-requests.js'

const METHOD_NOT_FOUND = -32_601
const HANDSHAKE = ['initialize', 'config/read', 'thread/start', 'thread/resume']

const rpcId = z.union([z.string(), z.number()])
const serverRequest = z.object({ id: rpcId, method: z.string(), params: z.json().default(null) })
const response = z.object({
  id: z.string(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).nullish(),
})
const inThread = z.object({ threadId: z.string() })

/** Codex's app-server protocol: JSON-RPC, one object a line. */
export const codexTranslator: Translator<CodexState> = {
  schema: codexState,
  initial: (_launch, previous) => initialState(previous),
  open: (state, wire) => callCodex(state, wire, 'initialize', INITIALIZE),
  isReady: (state) => state.threadId !== null,
  send: (state, { id, text, images }, wire) => sendInput(state, wire, text, id, images),
  // Its slash commands belong to its terminal UI.
  commands: () => [],
  interrupt: cancelTurn,

  read(state, message, wire) {
    const { id, method, params } = message
    if (typeof method !== 'string') return readResponse(state, response.parse(message), wire)
    if (id === undefined) return readNotification(state, method, params, wire)
    return readRequest(state, serverRequest.parse(message), wire)
  },

  answer(state, request, answer, wire) {
    if (!(request.id in state.requests)) return answerAsked(state, request, answer, wire)
    const { id, method, params } = serverRequest.parse(request.input)
    delete state.requests[request.id]
    wire.write({ id, result: serverRequests[method]?.result(params, answer) })
  },
}

function readResponse(state: CodexState, { id, result, error }: z.infer<typeof response>, wire: Wire): boolean {
  const method = methodOf(id)
  const cause = error?.message.replace(/\.$/, '')
  if (HANDSHAKE.includes(method)) {
    if (cause === undefined) continueHandshake(state, method, result, wire)
    else failHandshake(state, method, cause, wire)
  } else if (cause === undefined) {
    if (method === 'thread/backgroundTerminals/list') endCancelledCommands(state, result, wire)
  } else if (method === 'turn/start') {
    const message = `Codex refused the message: ${cause}.`
    // A turn that goes on has not failed, and its end gives the message another chance.
    const inTurn = Boolean(state.turns[state.threadId ?? ''])
    state.cancelling &&= inTurn
    wire.emit(inTurn ? { type: 'notice', text: message } : { type: 'failed', failure: { kind: 'other', message } })
  } else return method === 'turn/interrupt' // That fails only when the turn has just ended.
  return true
}

function readRequest(state: CodexState, input: z.infer<typeof serverRequest>, wire: Wire): boolean {
  const { method, params } = input
  try {
    const request = serverRequests[method]?.read(params, state, wire.launch)
    if (request) {
      const id = `${wire.runId}:${input.id}`
      state.requests[id] = inThread.parse(params).threadId
      wire.emit({ type: 'request.opened', request: { ...request, id, input } })
      return true
    }
  } catch {
    // A known request in a new shape is refused like an unknown one.
  }
  // Codex would wait for an answer for ever.
  wire.write({ id: input.id, error: { code: METHOD_NOT_FOUND, message: `Bide cannot answer ${method}.` } })
  wire.emit(refusedRequest('Codex', method))
  return false
}
