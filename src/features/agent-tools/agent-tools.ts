import { setMaxListeners } from 'node:events'
import { resolve } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Core, Extension } from '../../actors/extension.js'
import { serveLocalSocket } from '../../io/local-socket/serve-local-socket.js'
import { runShell } from '../../io/run-shell.js'
import { localWaits } from './local-waits.js'
import { parseToolCall } from './parse-tool-call.js'
import { cancelCall, runTool } from './run-tool.js'
import { toolDefinitions, toolRequest } from './tool-definitions.js'
import { TOOL_SOCKET } from './tool-server.js'

const COUNTDOWN_COMMAND_TIMEOUT_MS = 10 * 60_000

/** By way of the package's root, so that it is the built program also when this file runs from src/. */
const SHIM = fileURLToPath(new URL('../../../dist/bundle/start-shim.cjs', import.meta.url))

/** An engine gives its model a message along with a tool's result only if it got the message first. None confirms that. */
const MAIL_HEAD_START_MS = 300

/** The tools that every session's agent gets, served to its engine's shim on a socket of the data folder. */
export function agentTools(core: Core): Extension {
  const dataDir = resolve(core.dataDir)
  const waits = localWaits(core)
  const closer = new AbortController()
  setMaxListeners(0, closer.signal)
  let server: { close(): Promise<void> } | undefined

  return {
    toolServer: ({ credential }) => ({
      name: 'bide',
      command: process.execPath,
      args: [SHIM],
      env: {
        BIDE_MCP_DATA: dataDir,
        BIDE_MCP_CALLER: credential,
        // In an Electron host, execPath acts as Node only when it is told to.
        ELECTRON_RUN_AS_NODE: '1',
        // The agent waits for it to start, and reading the user's certificates can triple that. It opens no TLS.
        NODE_EXTRA_CA_CERTS: '',
      },
      // Bide asks about a countdown itself, so the engine need not ask as well.
      tools: toolDefinitions.map(({ name }) => name),
    }),
    async runCommand(run) {
      const limits = { timeoutMs: COUNTDOWN_COMMAND_TIMEOUT_MS, clock: core.clock, letGo: closer.signal }
      const { how, output } = await runShell({ ...run, ...limits })
      return `The command ${how}.${output && `\n${output}`}`
    },
    erasing: (id) => [waits.forget(id)],
    async start() {
      waits.start()
      try {
        server = await serveLocalSocket({ dataDir, name: TOOL_SOCKET }, (request, gone) => answer(core, request, gone))
      } catch (error) {
        throw new BideError(
          'data_unwritable',
          `The agents' tools need a Unix socket in ${dataDir} (${messageOf(error)}); use a data folder on a local disk.`,
        )
      }
    },
    async close() {
      waits.close()
      closer.abort()
      await server?.close()
    },
  }
}

async function answer(core: Core, line: unknown, gone: AbortSignal): Promise<string | void> {
  const request = toolRequest.safeParse(line).data
  if (!request) throw new BideError('bad_request', "This is no request of Bide's tool server.")
  const sessionId = core.sessionOfCredential(request.credential)
  if (sessionId === undefined) throw new BideError('unauthorized', 'Bide knows no session with this credential.')
  if (request.type === 'instructions') return core.launch(sessionId).instructions
  const caller = { sessionId, callId: request.callId, gone }
  try {
    if (request.type === 'cancel') return await cancelCall(core, caller)
    const result = await runTool(core, caller, parseToolCall(request.tool, request.args))
    const isMailOnItsWay = core.context(sessionId)?.mailbox.some(({ state }) => state === 'handed')
    if (request.tool === 'wait' && isMailOnItsWay) await core.drained(sessionId).then(() => delay(MAIL_HEAD_START_MS))
    return result
  } catch (error) {
    // That is no answer: the connection is about to drop, and the shim then asks the next supervisor.
    if (error instanceof BideError && error.code === 'closed') await new Promise(() => {})
    throw error
  }
}
