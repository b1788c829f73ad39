import type { CLIENT_METHODS, PROTOCOL_METHODS } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import type { Translator } from '../process/translator.js'
import { refusedRequest } from '../setbacks.js'
import { beginHandshake, continueHandshake } from './acp-handshake.js'
import { sendQueued } from './acp-prompts.js'
import { type AcpState, acpStateSchema } from './acp-state.js'
import { endIfQuiet, endOwnTurn, endTurn, flushText, notePause, openOwnTurn, readPromptResponse } from './acp-turns.js'
import type { Dialect, Link } from './dialect.js'
import { answerRequest, readAsk, readPermission, withdrawRequests } from './permissions.js'
import { readUpdate } from './read-update.js'
import { type Envelope, envelopeSchema } from './rpc.js'
import { answersFollowing, lookForLostAsk } from './sub-agents.js'

const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' }

type Published = (typeof CLIENT_METHODS & typeof PROTOCOL_METHODS)[
  keyof typeof CLIENT_METHODS | keyof typeof PROTOCOL_METHODS]
type Role = 'update' | 'permission' | 'ask' | 'withdrawal' | 'turnStart' | 'turnEnd' | 'routine'

/** All that an agent may call. A `routine` call asks nothing of a person, and the agent goes on when it is refused. */
const METHODS: Record<Published, Role> & Record<string, Role> = {
  'session/update': 'update',
  'session/request_permission': 'permission',
  'elicitation/create': 'ask',
  '$/cancel_request': 'withdrawal',
  'elicitation/complete': 'routine',
  'auth/status_update': 'routine',
  // Bide lends no files, terminal or MCP server in this way.
  'fs/read_text_file': 'routine',
  'fs/write_text_file': 'routine',
  'terminal/create': 'routine',
  'terminal/output': 'routine',
  'terminal/release': 'routine',
  'terminal/wait_for_exit': 'routine',
  'terminal/kill': 'routine',
  'mcp/message': 'routine',
  // Cursor's additions.
  'cursor/ask_question': 'ask',
  'cursor/create_plan': 'ask',
  'cursor/update_todos': 'routine',
  'cursor/task': 'routine',
  'cursor/generate_image': 'routine',
  // Qwen Code's.
  '_qwencode/start_turn': 'turnStart',
  '_qwencode/end_turn': 'turnEnd',
  'craft/drainMidTurnQueue': 'routine',
  'qwen/notify/session/mode-update': 'routine',
  'qwen/notify/session/model-update': 'routine',
  'qwen/notify/session/title-update': 'routine',
}

const turnEnd = z.object({ reason: z.string() })
const withdrawal = z.object({ requestId: z.union([z.string(), z.number()]) })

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
    commands: ({ commands }) => commands,
    answer: (state, request, answer, wire) => answerRequest({ state, wire, dialect }, request, answer),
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
  const role = Object.entries(METHODS).find(([name]) => name === method)?.[1]
  if (role === 'update') return readUpdate(link, params)
  if (role === 'turnStart') openOwnTurn(link)
  if (role === 'turnEnd') endOwnTurn(link, turnEnd.safeParse(params).data?.reason)
  if (role === 'withdrawal') withdrawRequests(link, withdrawal.parse(params).requestId)
  if (id === undefined) return role !== undefined
  if (role === 'permission') {
    readPermission(link, id, params)
    return true
  }
  try {
    if (role === 'ask' && readAsk(link, id, method, z.json().parse(params))) return true
  } catch {
    // A known request in a new shape is refused like an unknown one.
  }
  link.wire.write({ jsonrpc: '2.0', id, error: METHOD_NOT_FOUND })
  if (role === 'routine' || role === 'turnStart') return true
  link.wire.emit(refusedRequest(link.dialect.title, method))
  return false
}

function tick(link: Link): void {
  const { state, wire } = link
  const isDue = (at: number | null): boolean => at !== null && at <= wire.now
  if (isDue(state.quietAt)) endIfQuiet(link)
  if (isDue(state.showAt)) notePause(link)
  if (isDue(state.subAgents.lookAt)) lookForLostAsk(link)
}

function cancel(link: Link): void {
  const { state, wire } = link
  state.cancelled = true
  wire.write({ jsonrpc: '2.0', method: 'session/cancel', params: { sessionId: state.sessionId } })
  withdrawRequests(link)
  if (state.prompts.length === 0) endTurn(link, { type: 'turn.ended', interrupted: true })
}
