import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Clock } from '../../actors/contract/ports.js'
import { askLocalSocket } from '../../io/local-socket/ask-local-socket.js'
import { pause } from '../../io/system-clock.js'
import type { ToolRequest } from './tool-definitions.js'

export const TOOL_SOCKET = 'tools'

/** Newest first. What this server uses of MCP is the same in each. */
const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07']
const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' }
/** OpenCode gives up on a call that is silent for 60 s. */
const PROGRESS_EVERY_MS = 10_000
const RECONNECT_EVERY_MS = 250
/** The engine waits for the handshake, and the tools matter more than the instructions. */
const INSTRUCTIONS_TIMEOUT_MS = 10_000

type Id = string | number

/** The parts of a JSON-RPC message that are read here. The supervisor checks a call's name and arguments. */
export interface McpMessage {
  id?: Id
  method?: string
  params?: {
    protocolVersion?: string
    name?: string
    arguments?: Record<string, unknown>
    requestId?: Id
    _meta?: { progressToken?: Id }
  }
}

interface Options {
  dataDir: string
  credential: string
  /** For an engine that has no other channel for the standing instructions. */
  withInstructions: boolean
  clock: Clock
  listTools(): unknown[]
  send(message: object): void
}

/**
 * One session's MCP server, as the function that takes each message. Every agent has one, so it loads no library and
 * keeps nothing but the calls under way: each is the supervisor's to check and to answer.
 */
export function createToolServer(options: Options): (message: McpMessage) => Promise<void> {
  const { dataDir, credential, withInstructions, clock, listTools } = options
  const send = (message: object): void => options.send({ jsonrpc: '2.0', ...message })
  const calls = new Map<Id | undefined, AbortController>()

  /** Asks until a supervisor answers, however many come and go. */
  async function ask(request: ToolRequest, signal?: AbortSignal): Promise<string> {
    for (;;) {
      signal?.throwIfAborted()
      try {
        return String(await askLocalSocket({ dataDir, name: TOOL_SOCKET }, request, signal))
      } catch (error) {
        if (signal?.aborted || !(error instanceof BideError && error.code === 'unreachable')) throw error
      }
      await pause(clock, RECONNECT_EVERY_MS)
    }
  }

  async function initialize({ params }: McpMessage): Promise<object> {
    const instructions = withInstructions
      ? await ask({ type: 'instructions', credential }, AbortSignal.timeout(INSTRUCTIONS_TIMEOUT_MS)).catch(() => {})
      : undefined
    return {
      protocolVersion: VERSIONS.find((version) => version === params?.protocolVersion) ?? VERSIONS[0],
      capabilities: { tools: {} },
      serverInfo: { name: 'bide', version: '1' },
      ...(instructions && { instructions }),
    }
  }

  async function call({ id, params }: McpMessage): Promise<void> {
    const callId = crypto.randomUUID()
    const cancel = new AbortController()
    const progressToken = params?._meta?.progressToken
    const stopProgress = every(clock, PROGRESS_EVERY_MS, (progress) => {
      if (progressToken !== undefined) send({ method: 'notifications/progress', params: { progressToken, progress } })
    })
    calls.set(id, cancel)
    const [tool, args] = [params?.name ?? '', params?.arguments ?? {}]
    const result = await ask({ type: 'call', credential, callId, tool, args }, cancel.signal).then(
      (text) => ({ content: [{ type: 'text', text }] }),
      (error: unknown) => ({ content: [{ type: 'text', text: messageOf(error) }], isError: true }),
    )
    stopProgress()
    calls.delete(id)
    // A call that was cancelled gets no response.
    if (cancel.signal.aborted) await ask({ type: 'cancel', credential, callId }).catch(() => {})
    else send({ id, result })
  }

  return async (message) => {
    const { id, method, params } = message
    if (method === 'notifications/cancelled') return calls.get(params?.requestId)?.abort()
    if (id === undefined || method === undefined) return
    if (method === 'initialize') return send({ id, result: await initialize(message) })
    if (method === 'ping') return send({ id, result: {} })
    if (method === 'tools/list') return send({ id, result: { tools: listTools() } })
    return method === 'tools/call' ? call(message) : send({ id, error: METHOD_NOT_FOUND })
  }
}

function every(clock: Clock, periodMs: number, tick: (count: number) => void): () => void {
  const arm = (count: number): (() => void) =>
    clock.at(clock.now() + periodMs, () => {
      cancel = arm(count + 1)
      tick(count)
    })
  let cancel = arm(1)
  return () => cancel()
}
