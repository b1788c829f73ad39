import { z } from 'zod'
import type { Wire } from '../process/translator.js'
import { callCodex, type CodexState, type OpenCall } from './codex-state.js'
import { describeItem, diffOfItem, type Item } from './describe-item.js'

const MAX_OUTPUT_CHARS = 4000
const MAX_COMMAND_CHARS = 20_000
const MAX_DESCRIPTION_CHARS = 200

const terminalList = z.object({ data: z.array(z.object({ itemId: z.string(), processId: z.string() })) })

export function startCall(state: CodexState, threadId: string, item: Item, wire: Wire): void {
  const { name, summary, command } = describeItem(item)
  if (state.calls[item.id]) return
  const type = item.server === wire.launch.toolServer?.name && item.server ? 'bide' : item.type
  const diff = diffOfItem(item)
  state.calls[item.id] = { threadId, type, summary, diff, command: command?.slice(0, MAX_COMMAND_CHARS), as: 'call' }
  const subAgent = threadId !== state.threadId
  wire.emit({
    type: 'tool.started',
    id: item.id,
    name,
    summary,
    ...(command && { command }),
    ...(subAgent && { subAgent }),
  })
  // A script of the default model can start a command after its turn has ended.
  if (!state.turns[threadId]) leaveCommands(state, threadId, wire)
}

export function endCall(state: CodexState, item: Item, wire: Wire): void {
  const { id, status, exitCode } = item
  const call = state.calls[id]
  delete state.calls[id]
  const failed = status === 'failed' || status === 'declined'
  if (call?.as === 'job') {
    const how = typeof exitCode === 'number' ? `exited with code ${exitCode}` : failed ? 'failed' : 'finished'
    wire.emit({ type: 'job.ended', id, how })
  } else if (call?.as === 'call') {
    const output = item.aggregatedOutput?.slice(-MAX_OUTPUT_CHARS)
    const diff = diffOfItem(item)
    wire.emit({ type: 'tool.ended', id, ...(failed && { failed }), ...(output && { output }), ...(diff && { diff }) })
  }
}

/** Codex never says that a command has outlasted its call. One that is open when the agent goes on has. */
export function leaveCommands(state: CodexState, threadId: string, wire: Wire): void {
  for (const [id, call] of callsOf(state, threadId)) if (call.type === 'commandExecution') makeJob(id, call, wire)
}

/** Settles what a turn left open. An interrupt leaves the command in the foreground running, so that is ended here. */
export function closeCalls(state: CodexState, threadId: string, interrupted: boolean, wire: Wire): void {
  const open = callsOf(state, threadId)
  for (const [id, call] of open) {
    if (!interrupted && ['commandExecution', 'mcpToolCall'].includes(call.type)) {
      makeJob(id, call, wire)
      continue
    }
    wire.emit({ type: 'tool.ended', id, ...(interrupted && { failed: true }) })
    if (call.type === 'commandExecution') call.as = 'cancelled'
    else delete state.calls[id]
  }
  // The item of a command that had to be approved has no process id, but this list has.
  if (open.some(([, call]) => call.as === 'cancelled')) {
    callCodex(state, wire, 'thread/backgroundTerminals/list', { threadId })
  }
}

export function endCancelledCommands(state: CodexState, list: unknown, wire: Wire): void {
  for (const { itemId, processId } of terminalList.parse(list).data) {
    const call = state.calls[itemId]
    if (call?.as !== 'cancelled') continue
    callCodex(state, wire, 'thread/backgroundTerminals/terminate', { threadId: call.threadId, processId })
  }
  for (const [id, call] of Object.entries(state.calls)) if (call.as === 'cancelled') delete state.calls[id]
}

function callsOf(state: CodexState, threadId: string): [string, OpenCall][] {
  return Object.entries(state.calls).filter(([, call]) => call.threadId === threadId && call.as === 'call')
}

function makeJob(id: string, call: OpenCall, wire: Wire): void {
  const { command, summary } = call
  const description = summary.slice(0, MAX_DESCRIPTION_CHARS)
  call.as = 'job'
  wire.emit(
    { type: 'job.started', job: { id, toolCallId: id, description, kind: command ? 'command' : 'tool', command } },
    { type: 'tool.ended', id },
  )
}
