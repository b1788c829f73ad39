import type { InitializeRequest, McpServer, NewSessionRequest } from '@agentclientprotocol/sdk'
import { z } from 'zod'
import { readFailure, wordsOf } from './acp-failures.js'
import type { AcpState } from './acp-state.js'
import type { Link } from './dialect.js'
import { callAgent, type Envelope, lenient, type RpcError } from './rpc.js'
import { folderOf, markingServer } from './tool-mark.js'

const PROTOCOL_VERSION = 1

type Step = NonNullable<AcpState['handshake']>['step']

const offer = lenient(z.object({}))
const greetingSchema = z.object({
  protocolVersion: lenient(z.number()),
  agentCapabilities: lenient(
    z.object({
      loadSession: lenient(z.boolean()),
      mcpCapabilities: lenient(z.object({ http: lenient(z.boolean()) })),
      promptCapabilities: lenient(z.object({ image: lenient(z.boolean()) })),
      sessionCapabilities: lenient(z.object({ resume: offer, systemPrompt: offer })),
    }),
  ),
  authMethods: lenient(z.array(z.object({ name: lenient(z.string()), description: lenient(z.string()) }))),
})

const sessionSchema = z.object({
  sessionId: lenient(z.string().min(1)),
  configOptions: lenient(z.array(z.object({ id: z.string(), category: lenient(z.string()) }))),
  models: offer,
})

/** Bide lends the agent no files and no terminal, so all that it does stays under its own permissions. */
export function beginHandshake(link: Link): void {
  const params: InitializeRequest = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} }
  ask(link, 'initialize', 'initialize', params)
}

export function continueHandshake(link: Link, step: Step, { result, error }: Envelope): void {
  if (error) return refused(link, step, error)
  if (step === 'initialize') return greeted(link, result)
  if (step === 'model') return finish(link)
  const { state, wire, dialect } = link
  const session = sessionSchema.safeParse(result).data
  state.sessionId = (step === 'restore' ? wire.launch.conversationId : session?.sessionId) ?? null
  if (state.sessionId !== null) return chooseModel(link, session)
  const message = `${dialect.title} answered session/new with no sessionId. Check that it speaks the Agent Client Protocol.`
  wire.abort({ kind: 'other', message })
}

function ask(link: Link, step: Step, method: string, params: object): void {
  link.state.handshake = { step, rpcId: callAgent(link, method, params) }
}

function greeted(link: Link, result: unknown): void {
  const { state, wire, dialect } = link
  const { protocolVersion = 1, agentCapabilities, authMethods = [] } = greetingSchema.safeParse(result).data ?? {}
  if (protocolVersion > PROTOCOL_VERSION) {
    const cause = `${dialect.title} speaks only version ${protocolVersion} of the Agent Client Protocol`
    return wire.abort({ kind: 'other', message: `${cause}. Use a release that speaks version ${PROTOCOL_VERSION}.` })
  }
  const { resume, systemPrompt } = agentCapabilities?.sessionCapabilities ?? {}
  const load = agentCapabilities?.loadSession ? 'session/load' : null
  state.offers = { restore: resume ? 'session/resume' : load, systemPrompt: systemPrompt !== undefined }
  if (agentCapabilities?.promptCapabilities?.image) state.offers.images = true
  if (agentCapabilities?.mcpCapabilities?.http) state.offers.http = true
  const ways = authMethods.map(({ name, description }) => description ?? name).join('; ')
  state.loginHint = ways && ` (${ways.slice(0, 200)})`

  const sessionId = wire.launch.conversationId
  if (sessionId === undefined) startAfresh(link)
  else if (state.offers.restore) ask(link, 'restore', state.offers.restore, { sessionId, ...setUp(link) })
  else startAfresh(link, 'it cannot load one')
}

/** `authenticate` is never called: Gemini CLI answers it by rewriting the user's settings and dropping their login. */
function refused(link: Link, step: Step, error: RpcError): void {
  const { wire, dialect } = link
  const failure = readFailure(link, error)
  const cause = wordsOf(error).slice(0, 200).replace(/\.$/, '')
  if (failure.kind !== 'other') wire.abort(failure)
  else if (step === 'restore') startAfresh(link, cause)
  else if (step !== 'model') wire.abort(failure)
  else {
    const message = `${dialect.title} refused the model ${wire.launch.model}: ${cause}. Choose another with \`bide set --model\`.`
    wire.abort({ kind: 'other', message })
  }
}

function startAfresh(link: Link, lostBecause?: string): void {
  const { state, wire, dialect } = link
  // A conversation whose every message was refused was never saved, and those messages are sent again.
  const wasEmpty = !state.inspected && state.forgotten.length > 0
  if (lostBecause !== undefined && !wasEmpty) {
    const text = `${dialect.title} lost the earlier conversation (${lostBecause}), and goes on in a new one. Tell it again what it needs to know.`
    wire.emit({ type: 'notice', text, card: true })
  }
  Object.assign(state, { instructed: null, costUsd: 0, inspected: false } satisfies Partial<AcpState>)
  ask(link, 'new', 'session/new', setUp(link))
}

function setUp({ state, wire, dialect }: Link): NewSessionRequest {
  const { cwd, toolServer, instructions } = wire.launch
  const mcpServers: McpServer[] = []
  if (toolServer && !dialect.toolsByFlag) {
    const isWatched = dialect.withoutTools !== undefined || state.offers.http
    const { name, command, args, env } = isWatched ? markingServer(toolServer, folderOf(wire)) : toolServer
    const instructs = dialect.hasServerInstructions !== undefined && !state.offers.systemPrompt
    const variables = Object.entries({ ...env, ...(instructs && { BIDE_MCP_INSTRUCTIONS: '1' }) })
    mcpServers.push({ name, command, args, env: variables.map(([name, value]) => ({ name, value })) })
  }
  if (!state.offers.systemPrompt || instructions === '') return { cwd, mcpServers }
  return { cwd, mcpServers, systemPrompt: { mode: 'append', content: [{ type: 'text', text: instructions }] } }
}

function chooseModel(link: Link, session: z.infer<typeof sessionSchema> | undefined): void {
  const { state, wire, dialect } = link
  const { model } = wire.launch
  if (model === undefined || dialect.modelByFlag) return finish(link)
  const { sessionId } = state
  const option = session?.configOptions?.find(({ id, category }) => (category ?? id) === 'model')
  if (option) return ask(link, 'model', 'session/set_config_option', { sessionId, configId: option.id, value: model })
  if (session?.models) return ask(link, 'model', 'session/set_model', { sessionId, modelId: model })
  const text = `${dialect.title} offers no choice of model, so ${model} was not chosen. If it has a flag for that, put it in its command.`
  wire.emit({ type: 'notice', text })
  finish(link)
}

function finish({ state, wire }: Link): void {
  state.handshake = null
  const capabilities = {
    resume: state.offers.restore !== null,
    cost: state.reportsCost,
    ...(state.offers.images && { images: true }),
  }
  wire.emit({ type: 'ready', conversationId: state.sessionId ?? undefined, capabilities })
}
