import type { RequestPermissionOutcome } from '@agentclientprotocol/sdk'
import { z } from 'zod'
import type { Answer, Json, Question, Request, ToolServer } from '../../../actors/contract/engine.js'
import { otherFolder } from '../shown-command.js'
import type { OpenTool } from './acp-state.js'
import { describeTool, readToolCall, type ToolCall, toolCallSchema } from './acp-tool-calls.js'
import { flushText, noteOutput } from './acp-turns.js'
import { askOf } from './acp-asks.js'
import type { Link } from './dialect.js'
import { lenient } from './rpc.js'
import { isSubAgent, noteAsked } from './sub-agents.js'

/** The text shows all of an edit, and the start of any other input. The request's `input` has all of it. */
const MAX_DETAIL_CHARS = 4000

const optionSchema = z.object({ optionId: z.string(), name: lenient(z.string()), kind: lenient(z.string()) })
const paramsSchema = z.object({
  sessionId: lenient(z.string()),
  toolCall: lenient(toolCallSchema),
  options: lenient(z.array(optionSchema)),
})

const qwenQuestions = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
      multiSelect: lenient(z.boolean()),
    }),
  ),
})
const planInput = z.object({ plan: z.string() })

type Option = z.infer<typeof optionSchema>

export function readPermission(link: Link, rpcId: string | number, params: unknown): void {
  const { state, wire } = link
  noteAsked(link)
  if (state.cancelled) return respond(link, rpcId, undefined)
  const { sessionId, toolCall: call = {}, options = [] } = paramsSchema.safeParse(params).data ?? {}
  const known = state.tools.find(({ id }) => id === call.toolCallId)
  const tool = describeTool(link, { ...call, status: 'pending' }, known)
  const allow = choose(options, 'allow_once', /\b(allow|approve|accept|yes)/i)
  const reject = choose(options, 'reject_once', /\b(reject|deny|decline|no\b)/i)
  // Qwen Code tells a call's command only here.
  if (known && !known.command && tool.command)
    readToolCall(link, call, { opens: false, subAgent: isSubAgent(link, sessionId) })
  else if (known) known.diff = tool.diff
  flushText(link)
  if (!known && state.handshake === null && !isSubAgent(link, sessionId)) noteOutput(link)
  if (allow !== undefined && isOwnTool(wire.launch.toolServer, call, tool)) return respond(link, rpcId, allow)

  const id = `${wire.runId}-${++state.requestCount}`
  const plan = planIn(link, call, tool)
  const text = plan ?? describe(link, call, tool, MAX_DETAIL_CHARS)
  const ownQuestions = questionsIn(call)
  const choices = ownQuestions || plan !== undefined || tool.command ? undefined : choicesIn(options)
  state.requests.push({ id, rpcId, allow, reject, choices })
  const questions: Question[] | undefined = choices
    ? [{ id: 'choice', text, choices: choices.map(({ label }) => ({ label })), expects: 'choice' }]
    : ownQuestions
  if (questions) {
    const text = questions.map((question) => question.text).join('\n')
    return wire.emit({ type: 'request.opened', request: { id, kind: 'question', text, tool: tool.name, questions } })
  }
  const input = call.rawInput ?? { title: tool.title, content: (call.content ?? []).map(wordsOf) }
  const name = tool.command ? 'shell' : tool.name
  const request: Request = { id, kind: plan === undefined ? 'permission' : 'plan', text, tool: name, input }
  if (tool.unseenChars) {
    request.warning = `The command has ${tool.unseenChars} more characters than can be shown.`
    request.text += `\n\nWarning: ${request.warning}`
  } else if (allow !== undefined) request.asksFor = askedBy(link, call, tool)
  wire.emit({ type: 'request.opened', request })
}

/** A title is the model's to choose, so a tool is known only by its name, or by a kind that runs nothing. */
function askedBy({ wire }: Link, { name, _meta }: ToolCall, { command, folder, kind }: OpenTool): Request['asksFor'] {
  if (command) return otherFolder(wire.launch, folder) ? undefined : { command }
  const mcp = _meta?.['gemini-cli']?.mcp
  const named = mcp ? `mcp__${mcp.server_name}__${mcp.tool_name}` : (name ?? _meta?.toolName)
  const tool = named ?? (kind === 'edit' || kind === 'fetch' ? kind : undefined)
  return tool && kind !== 'execute' ? { tool } : undefined
}

/** A request that `askOf` knows. It throws if the request has another shape. */
export function readAsk(link: Link, rpcId: string | number, method: string, params: Json): boolean {
  const { state, wire } = link
  const ask = askOf(method)
  if (!ask) return false
  const request = ask.read(params)
  if (state.cancelled) {
    wire.write({ jsonrpc: '2.0', id: rpcId, result: ask.result(params, undefined) })
    return true
  }
  flushText(link)
  if (state.handshake === null) noteOutput(link)
  const id = `${wire.runId}-${++state.requestCount}`
  state.requests.push({ id, rpcId, method })
  wire.emit({ type: 'request.opened', request: { ...request, id, input: params } })
  return true
}

export function answerRequest(link: Link, request: Request, answer: Answer): void {
  const { allowed } = answer
  const { state, wire, dialect } = link
  const open = state.requests.find(({ id }) => id === request.id)
  if (!open) return
  state.requests = state.requests.filter((other) => other !== open)
  state.denied ||= !allowed
  const ask = askOf(open.method)
  if (ask) return wire.write({ jsonrpc: '2.0', id: open.rpcId, result: ask.result(request.input, answer) })
  if (allowed && open.choices) {
    const given = answer.answers?.choice?.trim().toLowerCase()
    return respond(link, open.rpcId, open.choices.find(({ label }) => label.toLowerCase() === given)?.optionId)
  }
  respond(link, open.rpcId, allowed ? open.allow : open.reject, request.questions && answer.answers)
  if (!allowed || open.allow !== undefined) return
  const text = `${dialect.title} offered no way to allow this only once, and Bide grants no lasting permission. Allow it in the agent's own settings.`
  wire.emit({ type: 'notice', text })
}

/** A client that cancels a turn must answer its open requests, or the agent goes on waiting. */
export function withdrawRequests(link: Link, only?: string | number): void {
  const { state, wire } = link
  const gone = state.requests.filter(({ rpcId }) => only === undefined || rpcId === only)
  state.requests = state.requests.filter((open) => !gone.includes(open))
  for (const { id, rpcId, method } of gone) {
    const ask = askOf(method)
    if (ask) wire.write({ jsonrpc: '2.0', id: rpcId, result: ask.result(null, undefined) })
    else respond(link, rpcId, undefined)
    wire.emit({ type: 'request.closed', id })
  }
}

function respond({ wire }: Link, id: string | number, optionId: string | undefined, answers?: Answer['answers']): void {
  const outcome: RequestPermissionOutcome =
    optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId }
  wire.write({ jsonrpc: '2.0', id, result: { outcome, ...(answers && { answers }) } })
}

/** Qwen Code asks its questions as a permission, and takes the answers by their places. */
function questionsIn({ _meta, rawInput }: ToolCall): Question[] | undefined {
  if (_meta?.qwenInteractionKind !== 'user_question' && _meta?.toolName !== 'ask_user_question') return undefined
  const questions = qwenQuestions
    .safeParse(rawInput)
    .data?.questions.map(({ question, options, multiSelect }, index) => ({
      id: String(index),
      text: question,
      choices: options,
      ...(multiSelect && { multiple: true }),
    }))
  return questions?.length ? questions : undefined
}

/** An agent with no other way to ask offers each answer as a way to allow, and a policy would take the first. */
function choicesIn(options: Option[]): { optionId: string; label: string }[] | undefined {
  const ways = options.filter(({ kind }) => kind === 'allow_once')
  return ways.length > 1 ? ways.map(({ optionId, name = optionId }) => ({ optionId, label: name })) : undefined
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
  const named = call._meta?.['gemini-cli']?.mcp
  if (named) return named.server_name === server.name && server.tools.includes(named.tool_name)
  if ((tool.kind ?? 'other') !== 'other' || tool.command !== undefined) return false
  if ((call.name ?? call._meta?.toolName) === undefined && tool.title !== tool.name) return false
  return server.tools.some((own) => [`${server.name}_${own}`, `mcp__${server.name}__${own}`].includes(tool.name))
}

function planIn(link: Link, call: ToolCall, tool: OpenTool): string | undefined {
  const plan = call._meta?.toolName === 'exit_plan_mode' ? planInput.safeParse(call.rawInput).data?.plan : undefined
  // Like a plan, whatever else an agent keeps for a person is never answered by a policy.
  if (plan || tool.kind === 'switch_mode' || call._meta?.qwenInteractionKind)
    return plan ?? describe(link, call, tool, Infinity)
  // A command's title is the model's to choose, and approving it must never look like approving a plan.
  return tool.command === undefined ? link.dialect.planOf?.(tool.title) : undefined
}

function describe(
  { wire }: Link,
  { content = [], rawInput, _meta }: ToolCall,
  tool: OpenTool,
  maxChars: number,
): string {
  if (tool.command) return [tool.command, otherFolder(wire.launch, tool.folder), tool.diff].filter(Boolean).join('\n')
  const title = _meta?.toolName ? `${_meta.toolName} ${tool.title}` : tool.title
  const input = JSON.stringify(rawInput ?? {})
  const words = content
    .flatMap((part) => part.content?.text ?? [])
    .join('\n')
    .trim()
  const detail = words || (tool.diff || input === '{}' ? '' : input)
  const more = detail.length - maxChars
  const shown = more > 0 ? `${detail.slice(0, maxChars)}… (${more} more characters)` : detail
  return [title, shown, tool.diff].filter(Boolean).join('\n')
}

function wordsOf({ content, path = '', newText = '' }: NonNullable<ToolCall['content']>[number]): string {
  return content?.text ?? `${path}\n${newText}`
}
