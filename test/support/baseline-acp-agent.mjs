// An ACP agent with only the protocol's baseline and no model: the prompt is its script, one step a line.
//
//   say TEXT          writes TEXT, in two chunks; \n is a line break
//   think TEXT        writes a thought
//   run COMMAND       runs it in a tool call, to its end or a cancel
//   job COMMAND       starts it detached, in a tool call that returns at once
//   ask COMMAND       asks permission, then runs it, or says "Denied."
//   call TOOL JSON    calls a tool of the first MCP server, and says its result
//   request METHOD    sends the client a request, and says the reply
//   prompt            says the prompt's blocks, as JSON
//   until FILE        says nothing until the file exists
//   silent            says nothing until a cancel
//   deaf              says nothing, and ignores a cancel
//   update JSON       sends a session update as it is
//   raw LINE          prints a line as it is
//   flood MEGABYTES   writes a text of that size, in one line
//   end REASON        ends the turn with this stop reason
//   fail CODE TEXT    answers the prompt with an error
//   exit CODE         exits
//   later             ends the turn, and keeps the rest for the next prompt that holds no step
//
// A prompt with no step, and nothing kept, is answered with "Heard: " and its text.
// It is strict: whatever breaks the protocol ends it, with the cause on its standard error.
// Flags: --load offers session/load, --locked wants a login, --mute never answers the handshake,
// --fence puts what it heard in a code fence.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as delay } from 'node:timers/promises'

const has = (flag) => process.argv.includes(flag)
const never = new Promise(() => {})
const session = { greeted: false, busy: false, id: '', cwd: '.', servers: [], kept: [], turn: new AbortController() }

function demand(holds, rule, message) {
  if (!holds) throw new Error(`${rule}: ${JSON.stringify(message)}`)
}

function connect(input, output, serve) {
  const waiting = new Map()
  const served = new Set()
  let nextId = 0
  const write = (message) => output.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  createInterface({ input }).on('line', (line) => {
    const message = JSON.parse(line)
    const { jsonrpc, id, method } = message
    demand(jsonrpc === '2.0', 'This is no JSON-RPC message', message)
    if (method) {
      demand(!served.has(id), 'This id was used before', message)
      if (id !== undefined) served.add(id)
      return void serve(message)
    }
    demand(waiting.has(id) && 'result' in message !== 'error' in message, 'This answers no open request', message)
    waiting.get(id)(message)
    waiting.delete(id)
  })
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(nextId, resolve)
      write({ id: nextId++, method, params })
    })
  return { write, request }
}

const client = connect(process.stdin, process.stdout, async ({ id, method, params }) => {
  demand((method === 'initialize') !== session.greeted, 'initialize comes first, and once', method)
  session.greeted = true
  if (method === 'session/prompt' || method === 'session/cancel')
    demand(params.sessionId === session.id, 'There is no such session', params)
  const reply = (await methods[method]?.(params)) ?? { error: { code: -32601, message: 'Method not found' } }
  if (id !== undefined) client.write({ id, ...reply })
})
process.stdin.on('end', () => process.exit(0))

const update = (update) => client.write({ method: 'session/update', params: { sessionId: session.id, update } })
const chunk = (sessionUpdate, text) => update({ sessionUpdate, content: { type: 'text', text } })
const ended = (stopReason) => ({ result: { stopReason } })
const cancelled = () => once(session.turn.signal, 'abort')
const split = (text) => /^(\S*)\s*(.*)$/s.exec(text).slice(1)

function say(text) {
  chunk('agent_message_chunk', text.slice(0, 3))
  chunk('agent_message_chunk', text.slice(3))
}

async function inToolCall(call, work) {
  const toolCallId = randomUUID()
  update({ sessionUpdate: 'tool_call', toolCallId, ...call })
  const done = await work(toolCallId)
  update({ sessionUpdate: 'tool_call_update', toolCallId, status: done ? 'completed' : 'failed' })
  return done
}

const shellCall = (command) => ({ title: command, kind: 'execute', rawInput: { command } })

async function run(command) {
  const child = spawn(command, { shell: true, cwd: session.cwd, stdio: 'ignore', detached: true })
  const kill = () => process.kill(-child.pid)
  session.turn.signal.addEventListener('abort', kill)
  const [code] = await once(child, 'exit')
  session.turn.signal.removeEventListener('abort', kill)
  return code === 0
}

async function callTool(name, json) {
  const [{ command, args, env }] = session.servers
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]))
  const child = spawn(command, args, { env: { ...process.env, ...variables }, stdio: ['pipe', 'pipe', 'inherit'] })
  const server = connect(child.stdout, child.stdin, () => {})
  const clientInfo = { name: 'baseline', version: '1' }
  await server.request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo })
  server.write({ method: 'notifications/initialized' })
  const reply = server.request('tools/call', { name, arguments: JSON.parse(json || '{}') })
  const { result, error } = await Promise.race([reply, cancelled().then(() => ({}))])
  child.stdin.end()
  return result?.content[0].text ?? error?.message ?? ''
}

/** A step that returns a reply ends the turn with it. */
const steps = {
  say: (text) => say(text.replaceAll('\\n', '\n')),
  think: (text) => void chunk('agent_thought_chunk', text),
  run: async (command) => void (await inToolCall(shellCall(command), () => run(command))),
  async job(command) {
    await inToolCall(shellCall(command), () =>
      once(spawn(command, { shell: true, cwd: session.cwd, stdio: 'ignore', detached: true }), 'spawn'),
    )
  },
  async ask(command) {
    let allowed = false
    await inToolCall(shellCall(command), async (toolCallId) => {
      const kinds = ['allow_always', 'allow_once', 'reject_always', 'reject_once']
      const options = kinds.map((kind, index) => ({ optionId: `option-${index}`, name: kind, kind }))
      const asked = { sessionId: session.id, toolCall: { toolCallId }, options }
      const { result } = await client.request('session/request_permission', asked)
      allowed = result?.outcome.optionId === 'option-1'
      return allowed && run(command)
    })
    if (!allowed && !session.turn.signal.aborted) say('Denied.')
  },
  async call(text) {
    let result = ''
    await inToolCall({ title: split(text)[0] }, async () => (result = await callTool(...split(text))))
    say(result)
  },
  request: async (method) => say(JSON.stringify(await client.request(method, { sessionId: session.id }))),
  prompt: (_, blocks) => say(JSON.stringify(blocks)),
  async until(file) {
    while (!existsSync(file) && !session.turn.signal.aborted) await delay(25)
  },
  silent: async () => void (await cancelled()),
  deaf: () => never,
  update: (json) => void update(JSON.parse(json)),
  raw: (line) => void process.stdout.write(`${line}\n`),
  flood: (megabytes) => void chunk('agent_message_chunk', 'It is → long. '.repeat(megabytes * 2 ** 16)),
  end: ended,
  fail: (text) => ({ error: { code: Number(split(text)[0]), message: split(text)[1] } }),
  exit: (code) => process.exit(Number(code)),
  later: () => ended('end_turn'),
}

async function play(blocks) {
  // Standing instructions may follow the message, in a block of their own.
  const [{ text }] = blocks
  const script = text.split('\n').filter((line) => Object.hasOwn(steps, split(line)[0]))
  const lines = script.length > 0 ? script : session.kept.splice(0)
  if (lines.length === 0) say(process.argv.includes('--fence') ? `Heard:\n~~~\n${text}\n~~~` : `Heard: ${text}`)
  for (const [index, line] of lines.entries()) {
    const [name, rest] = split(line)
    if (name === 'later') session.kept = lines.slice(index + 1)
    const reply = await steps[name](rest, blocks)
    if (session.turn.signal.aborted) return ended('cancelled')
    if (reply) return reply
  }
  return ended('end_turn')
}

function open({ sessionId = randomUUID(), cwd, mcpServers }) {
  Object.assign(session, { id: sessionId, cwd, servers: mcpServers })
  process.chdir(cwd)
  return { result: { sessionId } }
}

const methods = {
  initialize: () =>
    has('--mute') ? never : { result: { protocolVersion: 1, agentCapabilities: { loadSession: has('--load') } } },
  'session/new': (params) =>
    has('--locked') ? { error: { code: -32000, message: 'Authentication required' } } : open(params),
  'session/load'(params) {
    if (!has('--load')) return undefined
    if (params.sessionId === 'forgotten') return { error: { code: -32000, message: 'No such session' } }
    open(params)
    chunk('user_message_chunk', 'An old question')
    say('An old answer')
    return { result: null }
  },
  'session/prompt'({ prompt }) {
    demand(!session.busy, 'A turn is under way', prompt)
    Object.assign(session, { busy: true, turn: new AbortController() })
    return play(prompt).finally(() => (session.busy = false))
  },
  'session/cancel': () => session.turn.abort(),
}
