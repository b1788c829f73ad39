import { z } from 'zod'
import type { EngineLaunch } from '../../../actors/contract/engine.js'
import type { Wire } from '../process/translator.js'
import { refusedRequest } from '../setbacks.js'
import type { ClaudeState } from './claude-state.js'
import { describeRequest } from './describe-request.js'
import { askCost, COST_ID, readCost } from './follow-cost.js'

/** What follows the user's last use of a flag, as `--flag VALUE` or `--flag=VALUE`. */
export function readFlag({ command = [], args }: EngineLaunch, flag: string): string | undefined {
  const words = [...command, ...args]
  const index = words.findLastIndex((word) => word === flag || word.startsWith(`${flag}=`))
  if (index < 0) return undefined
  return words[index] === flag ? (words[index + 1] ?? '') : words[index]?.slice(flag.length + 1)
}

export const HANDSHAKE_ID = 'bide-initialize'
const CANCEL_ID = 'bide-interrupt'
const WITHDRAW_ID = 'bide-withdraw-'

const request = z.object({ request_id: z.string(), request: z.unknown().optional() })
const unknownRequest = z.object({ subtype: z.string().max(100) })
export const commandNames = z
  .array(z.object({ name: z.string(), aliases: z.array(z.string()).default([]) }))
  .transform((commands) => commands.flatMap(({ name, aliases }) => [name, ...aliases]))
const response = z.object({
  response: z.object({
    subtype: z.string(),
    request_id: z.string(),
    error: z.string().optional(),
    response: z
      .object({
        cancelled: z.union([z.array(z.string()), z.boolean()]).optional(),
        commands: commandNames.optional(),
        text: z.string().optional(),
      })
      .optional()
      .catch(undefined),
  }),
})

export function readControlRequest(state: ClaudeState, message: unknown, wire: Wire): void {
  const { request_id: id, request: body } = request.parse(message)
  const described = describeRequest(id, body)
  if (described) {
    state.requests.push(id)
    return wire.emit({ type: 'request.opened', request: described })
  }
  // The turn would wait for ever on a request that gets no answer.
  const error = 'Bide does not know this request.'
  wire.write({ type: 'control_response', response: { subtype: 'error', request_id: id, error } })
  wire.emit(refusedRequest('Claude Code', unknownRequest.safeParse(body).data?.subtype ?? 'something'))
  throw new Error(error)
}

export function readControlCancel(state: ClaudeState, message: unknown, wire: Wire): void {
  const { request_id: id } = request.parse(message)
  state.requests = state.requests.filter((open) => open !== id)
  wire.emit({ type: 'request.closed', id })
}

export function readControlResponse(state: ClaudeState, message: unknown, wire: Wire): void {
  const { subtype, request_id: id, error, response: body } = response.parse(message).response
  if (id === HANDSHAKE_ID && subtype === 'error') {
    wire.abort({ kind: 'other', message: `Claude Code refused to start (${error}); update it with \`claude update\`.` })
  } else if (id === HANDSHAKE_ID) {
    state.ready = true
    state.commands = body?.commands
    const forgets = readFlag(wire.launch, '--no-session-persistence') !== undefined
    wire.emit({ type: 'ready', ...(forgets && { capabilities: { resume: false } }) })
    askCost(wire)
  } else if (id === COST_ID) {
    readCost(state, body?.text ?? '', wire)
  } else if (id.startsWith(WITHDRAW_ID)) {
    settleWithdrawal(state, id.slice(WITHDRAW_ID.length), body?.cancelled === true, wire)
  } else if (id === CANCEL_ID && Array.isArray(body?.cancelled) && body.cancelled.length > 0) {
    for (const uuid of body.cancelled) delete state.unread[uuid]
    // The turn was cancelled before it began, so no result will come.
    if (!state.turn) wire.emit({ type: 'turn.ended', interrupted: true })
  }
}

/** Messages that wait behind a turn are kept. Before a turn has begun, they are all that there is to cancel. */
export function cancelTurn(state: ClaudeState, wire: Wire): void {
  if (state.turn) state.turn.cancelled = true
  const body = { subtype: 'interrupt', cancel_queued: !state.turn }
  wire.write({ type: 'control_request', request_id: CANCEL_ID, request: body })
}

export function withdrawMessage(state: ClaudeState, id: string, wire: Wire): void {
  const [uuid] = Object.entries(state.unread).find(([, message]) => message.id === id && !message.taken) ?? []
  if (!uuid) return
  state.withdrawing = uuid
  const body = { subtype: 'cancel_async_message', message_uuid: uuid }
  wire.write({ type: 'control_request', request_id: WITHDRAW_ID + uuid, request: body })
}

function settleWithdrawal(state: ClaudeState, uuid: string, wasDropped: boolean, wire: Wire): void {
  const message = state.unread[uuid]
  if (state.withdrawing === uuid) state.withdrawing = undefined
  if (!message || !wasDropped) return
  delete state.unread[uuid]
  wire.emit({ type: 'message.withdrawn', id: message.id })
  // The turn ended meanwhile, and Bide awaits the one that this message would have begun.
  if (!state.turn && Object.keys(state.unread).length === 0)
    wire.emit({ type: 'turn.ended', text: 'Your message was taken back.' })
}
