import { z } from 'zod'
import type { Wire } from '../process/translator.js'
import { classifyFailure } from './classify-failure.js'
import type { ClaudeState } from './claude-state.js'
import { readTaskEnd, readTaskList, readTaskStart } from './follow-jobs.js'
import { beginTurn } from './follow-turn.js'
import { cancelTurn, commandNames } from './read-control.js'

export type Reader = (state: ClaudeState, message: Record<string, unknown>, wire: Wire) => void

export const ignore: Reader = () => {}
export const activity: Reader = (_state, _message, wire) => wire.emit({ type: 'activity' })

const init = z.object({
  session_id: z.string(),
  slash_commands: z.array(z.string()).catch([]),
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).catch([]),
})
const retry = z.object({ attempt: z.number(), error_status: z.number().nullish(), error: z.string().optional() })

/** No one list has them all: an MCP server's prompts come late, and aliases are not in the list of a turn. */
function addCommands(state: ClaudeState, names: string[]): void {
  state.commands = [...new Set([...(state.commands ?? []), ...names])]
}

const readCommands: Reader = (state, message) => addCommands(state, commandNames.parse(message.commands))

const readInit: Reader = (state, message, wire) => {
  const { session_id: sessionId, mcp_servers: servers, slash_commands: commands } = init.parse(message)
  addCommands(state, commands)
  state.sessionId = sessionId
  if (!state.filingOldJobs) beginTurn(state, wire)
  const ours = wire.launch.toolServer?.name
  const status = servers.find(({ name }) => name === ours)?.status ?? 'left out'
  if (!ours || status === 'connected' || status === 'pending' || state.toolServerNoted) return
  state.toolServerNoted = true
  const text = `The agent lacks Bide's tools, such as wait: Claude Code lists their MCP server as ${status}.`
  wire.emit({ type: 'notice', text })
}

const readRetry: Reader = (state, message, wire) => {
  const { attempt, error_status: status, error: word } = retry.parse(message)
  const text = status ? `HTTP ${status}` : 'no connection'
  const failure = classifyFailure({ word, status, text: `the API answered ${text}` })
  if (failure.kind !== 'auth') {
    if (attempt === 1)
      wire.emit({ type: 'notice', text: `Claude Code's call of its model failed (${text}); it tries again.` })
  } else if (attempt > 1 && state.turn && !state.turn.failure) {
    // The first retry renews an expired token. The other nine would keep the user waiting for minutes.
    state.turn.failure = failure
    cancelTurn(state, wire)
  }
}

const readNotice: Reader = (_state, message, wire) =>
  wire.emit({ type: 'notice', text: z.string().parse(message.content) })

const hookStop = z.object({ continue: z.literal(false), stopReason: z.string() })
const promptStop = z.object({ prompt_submit_outcome: z.object({ reason: z.string() }) })
const MAX_REASON_CHARS = 2000

const readHook: Reader = (state, { stdout }) => {
  try {
    const { stopReason } = hookStop.parse(JSON.parse(String(stdout)))
    if (state.turn) state.turn.hookReason = stopReason.slice(0, MAX_REASON_CHARS)
  } catch {
    // It did not stop the turn.
  }
}

const readInformation: Reader = (state, message, wire) => {
  const reason = promptStop.safeParse(message).data?.prompt_submit_outcome.reason
  if (state.turn && reason) state.turn.hookReason = reason.slice(0, MAX_REASON_CHARS)
  readNotice(state, message, wire)
}

const compaction = z.object({ compact_metadata: z.object({ trigger: z.string() }) })

const readCompaction: Reader = (state, message, wire) => {
  if (state.turn && compaction.parse(message).compact_metadata.trigger === 'manual') state.turn.compacted = true
  else wire.emit({ type: 'notice', text: 'Claude Code compacted the conversation.' }, { type: 'activity' })
}

const readLostWrites: Reader = (_state, { error_code: code }, wire) => {
  const text = `Claude Code could not save its conversation (${String(code)}), so a resume will miss part of it. Free some disk space.`
  wire.emit({ type: 'notice', text, card: true })
}

/** By the `subtype` of a `system` line. */
export const SYSTEM_READERS = new Map<unknown, Reader>([
  ['init', readInit],
  ['api_retry', readRetry],
  ['background_tasks_changed', readTaskList],
  ['task_started', readTaskStart],
  ['task_notification', readTaskEnd],
  ['hook_response', readHook],
  ['task_progress', activity],
  ['thinking_tokens', activity],
  ['compact_boundary', readCompaction],
  ['model_fallback', readNotice],
  ['model_refusal_fallback', readNotice],
  ['model_refusal_no_fallback', readNotice],
  ['local_command_output', readNotice],
  ['commands_changed', readCommands],
  ['informational', readInformation],
  ['session_writes_lost', readLostWrites],
  ['task_updated', ignore],
  ['status', ignore],
  ['session_state_changed', ignore],
  ['permission_denied', ignore],
  ['hook_started', ignore],
  ['hook_progress', ignore],
  ['elicitation_complete', ignore],
  ['memory_recall', ignore],
  ['plugin_install', ignore],
  ['control_request_progress', ignore],
  // These are for its own terminal, or for a session in the cloud.
  ['notification', ignore],
  ['files_persisted', ignore],
  ['mirror_error', ignore],
  ['worker_shutting_down', ignore],
])
