import type { Translator } from '../process/translator.js'
import { beginHandshake, continueHandshake } from './acp-handshake.js'
import { sendQueued } from './acp-prompts.js'
import { type AcpState, acpStateSchema } from './acp-state.js'
import { endIfQuiet, endTurn, flushText, readPromptResponse, showText } from './acp-turns.js'
import type { Dialect, Link } from './dialect.js'
import { answerPermission, readPermission, withdrawPermissions } from './permissions.js'
import { readUpdate } from './read-update.js'
import { type Envelope, envelopeSchema } from './rpc.js'
import { answersFollowing, lookForLostAsk } from './sub-agents.js'

const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' }

/** The client's side of the Agent Client Protocol, version 1. */
export function acpTranslator(dialect: Dialect): Translator<AcpState> {
  return {
    schema: acpStateSchema,
    initial: (_launch, previous) => initialState(dialect, previous),
    open: (state, wire) => beginHandshake({ state, wire, dialect }),
    isReady: (state) => state.sessionId !== null && state.handshake === null,
    read: (state, message, wire) => read({ state, wire, dialect }, envelopeSchema.parse(message)),
    send(state, message, wire) {
      state.queue.push(message)
      sendQueued({ state, wire, dialect })
    },
    answer: (state, request, answer, wire) => answerPermission({ state, wire, dialect }, request, answer),
    interrupt: (state, wire) => cancel({ state, wire, dialect }),
    dueAt({ quietAt, showAt, subAgents }) {
      const times = [quietAt, showAt, subAgents.lookAt].filter((at) => at !== null)
      return times.length > 0 ? Math.min(...times) : undefined
    },
    tick: (state, wire) => tick({ state, wire, dialect }),
    flush: (state, wire) => flushText({ state, wire, dialect }),
  }
}

function initialState(dialect: Dialect, previous: AcpState | undefined): AcpState {
  return {
    lastRpcId: 0,
    handshake: null,
    offers: { restore: null, systemPrompt: false },
    loginHint: '',
    sessionId: null,
    instructed: previous?.instructed ?? null,
    prompted: false,
    prompts: [],
    queue: [],
    forgotten: previous?.forgotten ?? [],
    cancelled: false,
    denied: false,
    quietAt: null,
    text: '',
    showAt: null,
    textId: null,
    tools: [],
    requests: [],
    requestCount: 0,
    subAgents: { followed: [], lookAt: null, explained: null, suspected: null },
    costUsd: previous?.costUsd ?? 0,
    reportsCost: previous?.reportsCost ?? dialect.capabilities.cost,
    inspected: previous?.inspected ?? false,
  }
}

function read(link: Link, message: Envelope): boolean {
  const { id, method, params } = message
  const { handshake } = link.state
  if (method === undefined) {
    if (!handshake || String(handshake.rpcId) !== String(id))
      return readPromptResponse(link, message) || answersFollowing(link, message)
    continueHandshake(link, handshake.step, message)
    return true
  }
  if (id === undefined) return method === 'session/update' && readUpdate(link, params)
  if (method === 'session/request_permission') {
    readPermission(link, id, params)
    return true
  }
  link.wire.write({ jsonrpc: '2.0', id, error: METHOD_NOT_FOUND })
  // OpenCode offers each approved edit to its client, though it writes the file itself and was offered no such method.
  return method === 'fs/write_text_file'
}

function tick(link: Link): void {
  const { state, wire } = link
  const isDue = (at: number | null): boolean => at !== null && at <= wire.now
  if (isDue(state.quietAt)) endIfQuiet(link)
  if (isDue(state.showAt)) showText(link)
  if (isDue(state.subAgents.lookAt)) lookForLostAsk(link)
}

function cancel(link: Link): void {
  const { state, wire } = link
  state.cancelled = true
  wire.write({ jsonrpc: '2.0', method: 'session/cancel', params: { sessionId: state.sessionId } })
  withdrawPermissions(link)
  if (state.prompts.length === 0) endTurn(link, { type: 'turn.ended', interrupted: true })
}
