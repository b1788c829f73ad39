import type { RequestPermissionOutcome } from '@agentclientprotocol/sdk'
import { z } from 'zod'
import type { Answer, Request, ToolServer } from '../../../actors/contract/engine.js'
import type { OpenTool } from './acp-state.js'
import { describeTool, type ToolCall, toolCallSchema } from './acp-tool-calls.js'
import { flushText, noteOutput } from './acp-turns.js'
import type { Link } from './dialect.js'
import { lenient } from './rpc.js'
import { isSubAgent, noteAsked } from './sub-agents.js'

/** The text shows the start of an edit or an input. The request's `input` has all of it. */
const MAX_DETAIL_CHARS = 4000

const optionSchema = z.object({ optionId: z.string(), name: lenient(z.string()), kind: lenient(z.string()) })
const paramsSchema = z.object({
  sessionId: lenient(z.string()),
  toolCall: lenient(toolCallSchema),
  options: lenient(z.array(optionSchema)),
})

type Option = z.infer<typeof optionSchema>

export function readPermission(link: Link, rpcId: string | number, params: unknown): void {
  const { state, wire } = link
  noteAsked(link)
  if (state.cancelled) return respond(link, rpcId, undefined)
  const { sessionId, toolCall: call = {}, options = [] } = paramsSchema.safeParse(params).data ?? {}
  const known = state.tools.find(({ id }) => id === call.toolCallId)
  const tool = describeTool(link, call, known)
  const allow = choose(options, 'allow_once', /\b(allow|approve|accept|yes)/i)
  const reject = choose(options, 'reject_once', /\b(reject|deny|decline|no\b)/i)
  flushText(link)
  if (!known && state.handshake === null && !isSubAgent(link, sessionId)) noteOutput(link)
  if (allow !== undefined && isOwnTool(wire.launch.toolServer, call, tool)) return respond(link, rpcId, allow)

  const id = `${wire.runId}-${++state.requestCount}`
  state.requests.push({ id, rpcId, allow, reject })
  const plan = planIn(link, call, tool)
  const text = plan ?? describe(call, tool, MAX_DETAIL_CHARS)
  const input = call.rawInput ?? { title: tool.title, content: (call.content ?? []).map(wordsOf) }
  const name = tool.command ? 'shell' : tool.name
  wire.emit({
    type: 'request.opened',
    request: { id, kind: plan === undefined ? 'permission' : 'plan', text, tool: name, input },
  })
}

export function answerPermission(link: Link, request: Request, { allowed }: Answer): void {
  const { state, wire, dialect } = link
  const open = state.requests.find(({ id }) => id === request.id)
  if (!open) return
  state.requests = state.requests.filter((other) => other !== open)
  state.denied ||= !allowed
  respond(link, open.rpcId, allowed ? open.allow : open.reject)
  if (!allowed || open.allow !== undefined) return
  const text = `${dialect.title} offered no way to allow this only once, and Bide grants no lasting permission. Allow it in the agent's own settings.`
  wire.emit({ type: 'notice', text })
}

/** A client that cancels a turn must answer its open requests, or the agent goes on waiting. */
export function withdrawPermissions(link: Link): void {
  for (const { id, rpcId } of link.state.requests.splice(0)) {
    respond(link, rpcId, undefined)
    link.wire.emit({ type: 'request.closed', id })
  }
}

function respond({ wire }: Link, id: string | number, optionId: string | undefined): void {
  const outcome: RequestPermissionOutcome =
    optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId }
  wire.write({ jsonrpc: '2.0', id, result: { outcome } })
}

/** By its kind, or by its words if the agent gave it no kind. Never one that lasts. */
function choose(options: Option[], wanted: string, words: RegExp): string | undefined {
  const fits = ({ optionId, name = '', kind }: Option): boolean => {
    const label = `${optionId} ${name}`
    return kind === undefined && words.test(label) && !/always|session|all\b|n['’o]t\b/i.test(label)
  }
  return (options.find(({ kind }) => kind === wanted) ?? options.find(fits))?.optionId
}

/**
 * Bide's tools are allowed here, since Gemini CLI's flag for it would replace the user's own list. A model can choose
 * the title of some calls, so a title counts only if the call has never had another and runs nothing.
 */
function isOwnTool(server: ToolServer | undefined, call: ToolCall, tool: OpenTool): boolean {
  if (!server) return false
  const named = call._meta?.['gemini-cli'].mcp
  if (named) return named.server_name === server.name && server.tools.includes(named.tool_name)
  if ((tool.kind ?? 'other') !== 'other' || tool.command !== undefined) return false
  if (call.name === undefined && tool.title !== tool.name) return false
  return server.tools.some((own) => [`${server.name}_${own}`, `mcp__${server.name}__${own}`].includes(tool.name))
}

function planIn({ dialect }: Link, call: ToolCall, tool: OpenTool): string | undefined {
  if (tool.kind === 'switch_mode') return describe(call, tool, Infinity)
  // A command's title is the model's to choose, and approving it must never look like approving a plan.
  return tool.command === undefined ? dialect.planOf?.(tool.title) : undefined
}

function describe({ content = [], rawInput }: ToolCall, { title, command }: OpenTool, maxChars: number): string {
  if (command) return command
  const input = JSON.stringify(rawInput ?? {})
  const detail = content.map(wordsOf).join('\n').trim() || (input === '{}' ? '' : input)
  return `${title}\n${detail.length > maxChars ? `${detail.slice(0, maxChars)}…` : detail}`.trim()
}

function wordsOf({ content, path = '', newText = '' }: NonNullable<ToolCall['content']>[number]): string {
  return content?.text ?? `${path}\n${newText}`
}
