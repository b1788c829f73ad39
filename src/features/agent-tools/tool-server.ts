import { randomUUID } from 'node:crypto'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Clock } from '../../actors/contract/ports.js'
import { askLocalSocket } from '../../io/local-socket/ask-local-socket.js'
import { inputSchemaOf, TOOL_SOCKET, toolDefinitions, type ToolRequest } from './tool-definitions.js'

/** OpenCode gives up on a call that is silent for 60 s. */
const PROGRESS_EVERY_MS = 10_000
const RECONNECT_EVERY_MS = 250
/** The engine waits for the handshake, and the tools matter more than the instructions. */
const INSTRUCTIONS_TIMEOUT_MS = 10_000

interface Options {
  dataDir: string
  credential: string
  /** For an engine that has no other channel for the standing instructions. */
  withInstructions: boolean
  clock: Clock
}

/** One session's MCP server. It keeps nothing but call ids: every call is the supervisor's to check and to answer. */
export async function createToolServer({ dataDir, credential, withInstructions, clock }: Options): Promise<Server> {
  /** Asks until a supervisor answers, however many come and go. */
  async function ask(request: ToolRequest, signal?: AbortSignal): Promise<string> {
    for (;;) {
      signal?.throwIfAborted()
      try {
        return String(await askLocalSocket({ dataDir, name: TOOL_SOCKET }, request, signal))
      } catch (error) {
        if (signal?.aborted || !(error instanceof BideError && error.code === 'unreachable')) throw error
      }
      await new Promise<void>((resolve) => clock.at(clock.now() + RECONNECT_EVERY_MS, resolve))
    }
  }

  const instructions = withInstructions
    ? await ask({ type: 'instructions', credential }, AbortSignal.timeout(INSTRUCTIONS_TIMEOUT_MS)).catch(() => {})
    : undefined
  const server = new Server(
    { name: 'bide', version: '1' },
    { capabilities: { tools: {} }, ...(instructions ? { instructions } : {}) },
  )

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: toolDefinitions.map((it) => ({
      name: it.name,
      description: it.description,
      inputSchema: inputSchemaOf(it),
    })),
  }))

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const callId = randomUUID()
    const progressToken = params._meta?.progressToken
    const stopProgress = every(clock, PROGRESS_EVERY_MS, (progress) => {
      if (progressToken === undefined) return
      sendNotification({ method: 'notifications/progress', params: { progressToken, progress } }).catch(() => {})
    })
    try {
      const args = params.arguments ?? {}
      const text = await ask({ type: 'call', credential, callId, tool: params.name, args }, signal)
      return { content: [{ type: 'text', text }] }
    } catch (error) {
      // A closed transport aborts its calls too, but a wait goes on when its engine dies.
      if (signal.aborted && server.transport) ask({ type: 'cancel', credential, callId }).catch(() => {})
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true }
    } finally {
      stopProgress()
    }
  })
  return server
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
