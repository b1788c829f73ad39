import { randomUUID } from 'node:crypto'
import { sendEvents, sendJson, type Action, type Entry, type ModelCall, type WireFormat } from './model-mock.js'

type Content = string | { text?: string }[]
interface Tool {
  type: string
  name?: string
  tools?: Tool[]
}
interface Item {
  type: string
  role?: string
  name?: string
  content?: Content
  output?: Content
  arguments?: string
  input?: string
  tools?: Tool[]
}

const USAGE = { input_tokens: 1000, output_tokens: 100, total_tokens: 1100 }
const YIELD_MS = { background: 250, foreground: 30_000 }

/** The Responses API, with Codex's tools. A tool in a namespace is named `namespace.tool`. */
export const responsesFormat: WireFormat = {
  read({ path, body }, response) {
    if (!path.startsWith('/v1/responses') || !body) return sendJson(response, {}, 404)
    const { input, tools = [], instructions = '' } = body as { input: Item[]; tools?: Tool[]; instructions?: string }
    const developer = input.filter(({ role, content }) => role === 'developer' && content)
    return {
      system: [instructions, ...developer.map(({ content }) => textOf(content))].join('\n'),
      entries: input.flatMap(entriesOf),
      tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(namesOf),
    }
  },
  reply(actions, call, response) {
    const id = `resp_${randomUUID()}`
    const last = actions.every((action) => 'say' in action) ? actions.at(-1) : undefined
    sendEvents(response, [
      { type: 'response.created', response: { id } },
      ...actions.map((action) => ({ type: 'response.output_item.done', item: itemOf(action, call, action === last) })),
      { type: 'response.completed', response: { id, usage: USAGE } },
    ])
  },
  // A 429 with the headers of a plan's window is how a spent plan is told from a passing limit.
  error: ({ fail, message = `Mock failure ${fail}`, headers = {} }) => ({
    error: { message, type: 'x-codex-primary-reset-at' in headers ? 'usage_limit_reached' : 'api_error' },
  }),
}

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n')
}

function namesOf({ type, name = type, tools }: Tool): string[] {
  return tools ? tools.flatMap(namesOf).map((tool) => (name === 'functions' ? tool : `${name}.${tool}`)) : [name]
}

function entriesOf({ type, role, name = '', content, output, arguments: args, input }: Item): Entry[] {
  if (type.endsWith('_call_output')) return [{ role: 'result', text: textOf(output) }]
  if (type.endsWith('_call'))
    return [{ role: 'call', name, input: args ? JSON.parse(args) : input, text: args ?? input ?? '' }]
  return role === 'user' || role === 'assistant' ? [{ role, text: textOf(content) }] : []
}

function itemOf(action: Action, { tools }: ModelCall, isFinal: boolean): object {
  const id = randomUUID().slice(0, 8)
  if ('say' in action) {
    const content = [{ type: 'output_text', text: action.say }]
    return {
      type: 'message',
      id: `msg_${id}`,
      role: 'assistant',
      phase: isFinal ? 'final_answer' : 'commentary',
      content,
    }
  }
  const [tool, input] = toolOf(action)
  const [name, namespace] = tool.split('.').reverse()
  // The default model reaches most tools only from a script.
  if (!tools.includes(tool) && tools.includes('exec')) {
    const script = `text(await tools.${tool.replace('.', '__')}(${JSON.stringify(input)}))`
    return { type: 'custom_tool_call', call_id: `call_${id}`, name: 'exec', input: script }
  }
  return { type: 'function_call', call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(input) }
}

function toolOf(action: Exclude<Action, { say: string }>): [string, unknown] {
  if ('tool' in action) return [action.tool, action.input ?? {}]
  if ('mcp' in action) return [`mcp__${action.server ?? 'bide'}.${action.mcp}`, action.input ?? {}]
  return [
    'exec_command',
    { cmd: action.shell, yield_time_ms: YIELD_MS[action.background ? 'background' : 'foreground'] },
  ]
}
