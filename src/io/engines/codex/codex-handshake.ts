import { createHash } from 'node:crypto'
import { z } from 'zod'
import type { ToolServer } from '../../../actors/contract/engine.js'
import { findProgram } from '../../files.js'
import type { Wire } from '../process/translator.js'
import { callCodex, type CodexState } from './codex-state.js'

/** Codex gives an MCP call 300 s unless told otherwise, and has no word for "never". */
export const TOOL_TIMEOUT_SECONDS = 365 * 86_400

/** Within the time that the whole handshake has. */
const TOOL_START_SECONDS = 60

export const INITIALIZE = {
  clientInfo: { name: 'bide', title: 'Bide', version: '1' },
  capabilities: {
    // Ending the command of a cancelled turn is an experimental method.
    experimentalApi: true,
    // A job's output is no activity of the agent, and a chatty server would cost a commit for each line.
    optOutNotificationMethods: ['item/commandExecution/outputDelta', 'turn/diff/updated'],
  },
}

const configResult = z.object({
  config: z.object({ developer_instructions: z.string().nullish(), sandbox_mode: z.string().nullish() }),
})
const threadResult = z.object({
  thread: z.object({ id: z.string() }),
  sandbox: z.object({ type: z.string() }).nullish(),
})

/** Takes the result of one step of the handshake, and makes the next. */
export function continueHandshake(state: CodexState, method: string, result: unknown, wire: Wire): void {
  if (method === 'initialize') {
    wire.write({ method: 'initialized' })
    callCodex(state, wire, 'config/read', { cwd: wire.launch.cwd })
  } else if (method === 'config/read') {
    const { config } = configResult.parse(result)
    state.ownInstructions = config.developer_instructions ?? ''
    state.choseSandbox = Boolean(config.sandbox_mode)
    openThread(state, wire, wire.launch.conversationId)
  } else finish(state, method === 'thread/resume', threadResult.parse(result), wire)
}

export function failHandshake(state: CodexState, method: string, cause: string, wire: Wire): void {
  const { toolServer, conversationId } = wire.launch
  if (
    toolServer &&
    !state.withoutTools &&
    /required MCP server/i.test(cause) &&
    cause.includes(`${toolServer.name}:`)
  ) {
    state.withoutTools = true
    wire.emit({ type: 'notice', text: `Codex goes on without Bide's tools: ${cause}.`, card: true })
    return openThread(state, wire, method === 'thread/resume' ? conversationId : undefined)
  }
  if (method === 'thread/resume' && /no rollout found/i.test(cause)) {
    const text = 'Codex no longer has this conversation, so it goes on in a new one that knows nothing of the old.'
    wire.emit({ type: 'notice', text, card: true })
    return openThread(state, wire, undefined)
  }
  const message =
    method === 'thread/resume'
      ? `Codex could not resume the conversation: ${cause}. If it is open in another Codex, close that and send a message.`
      : `Codex could not start a conversation: ${cause}. Check its config.toml, or run bide doctor.`
  wire.abort({ kind: 'other', message })
}

// No `cwd` is sent, since Codex would then mark the folder as trusted in the user's config. It runs in that folder.
function openThread(state: CodexState, wire: Wire, threadId: string | undefined): void {
  const { launch } = wire
  // This field replaces the user's own text.
  const developerInstructions = [state.ownInstructions, launch.instructions].filter(Boolean).join('\n\n') || undefined
  const config = threadConfig(launch.env, state.withoutTools ? undefined : launch.toolServer)
  const params = { model: launch.model, developerInstructions, config }
  if (threadId) callCodex(state, wire, 'thread/resume', { ...params, threadId, excludeTurns: true })
  else callCodex(state, wire, 'thread/start', params)
}

function threadConfig(env: Record<string, string>, toolServer: ToolServer | undefined): object {
  return {
    // The user's policy may keep Codex's environment from its commands, and this is how they are known as ours.
    'shell_environment_policy.set.BIDE_SESSION': env['BIDE_SESSION'],
    ...(toolServer && { [`mcp_servers.${toolServer.name}`]: serverConfig(toolServer) }),
  }
}

/**
 * Codex gives an MCP server a process group of its own. At its exit it waits two seconds for that group to empty, which
 * never happens, as it reaps the server only afterwards. So the server joins Codex's group, a call that Node lacks.
 */
function inCodexGroup(command: string, args: string[]): Pick<ToolServer, 'command' | 'args'> {
  const perl = findProgram('perl', { PATH: '/usr/bin' })
  const script = 'setpgrp 0, getpgrp getppid; exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!"'
  return perl ? { command: perl, args: ['-e', script, '--', command, ...args] } : { command, args }
}

function serverConfig({ command, args, env, tools }: ToolServer): object {
  return {
    ...inCodexGroup(command, args),
    env,
    // Otherwise the first step goes ahead without a server that is slow to start.
    required: true,
    startup_timeout_sec: TOOL_START_SECONDS,
    tool_timeout_sec: TOOL_TIMEOUT_SECONDS,
    tools: Object.fromEntries(tools.map((tool) => [tool, { approval_mode: 'approve' }])),
    // Called from a script, as the default model would, a tool stops blocking the turn after 30 s.
    omit_tools_from: ['code_mode', 'deferred'],
  }
}

function finish(state: CodexState, resumed: boolean, result: z.infer<typeof threadResult>, wire: Wire): void {
  const { instructions, cwd } = wire.launch
  const threadId = result.thread.id
  const instructed = createHash('sha256').update(instructions).digest('base64url')
  // A resumed thread keeps the instructions that it began with.
  if (resumed && instructions && state.instructed !== instructed) {
    const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text: instructions }] }]
    callCodex(state, wire, 'thread/inject_items', { threadId, items })
  }
  Object.assign(state, { threadId, instructed, resumable: resumed, ownInstructions: '' })
  wire.emit({ type: 'ready', ...(resumed && { conversationId: threadId }) })
  if (resumed || state.choseSandbox || result.sandbox?.type !== 'readOnly') return
  const text = `Codex has a read-only sandbox in ${cwd}, so each edit needs your approval. To change that, run codex there once and trust the folder.`
  wire.emit({ type: 'notice', text })
}
