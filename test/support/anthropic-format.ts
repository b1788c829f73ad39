import { randomUUID } from 'node:crypto'
import { sendEvents, sendJson, type Action, type Entry, type WireFormat } from './model-mock.js'

type Content = string | Block[]
interface Block {
  type: string
  id?: string
  text?: string
  name?: string
  input?: unknown
  content?: Content
}
interface Body {
  model: string
  stream?: boolean
  system?: Content
  messages: { role: string; content: Content }[]
  tools?: { name: string }[]
}

const USAGE = { input_tokens: 1000, output_tokens: 100 }
const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

/** The Messages API, with Claude Code's names for the tools. */
export const anthropicFormat: WireFormat = {
  read({ path, body }, response) {
    if (path.includes('count_tokens')) return sendJson(response, { input_tokens: USAGE.input_tokens })
    if (!path.startsWith('/v1/messages')) return sendJson(response, {}, 404)
    const { system = '', messages, tools = [] } = body as Body
    // The CLI's own side calls, for a title or a summary, offer no tools.
    if (tools.length === 0) return respond([{ say: 'OK' }], body as Body, response)
    return { system: textOf(system), entries: messages.flatMap(entriesOf), tools: tools.map(({ name }) => name) }
  },
  reply: (actions, call, response) => respond(actions, call.body as Body, response),
  error: ({ fail, message = `Mock failure ${fail}` }) => ({
    type: 'error',
    error: { type: ERROR_TYPES[fail] ?? 'api_error', message },
  }),
}

function textOf(content: Content): string {
  return typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n')
}

function entriesOf({ role, content }: Body['messages'][number]): Entry[] {
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content
  return blocks.flatMap(({ type, text = '', name = '', input, content: result = '' }: Block): Entry[] => {
    if (type === 'tool_use') return [{ role: 'call', name, input, text: JSON.stringify(input) }]
    if (type === 'tool_result') return [{ role: 'result', text: textOf(result) }]
    return type === 'text' ? [{ role: role === 'assistant' ? 'assistant' : 'user', text }] : []
  })
}

function blockOf(action: Action): Block {
  if ('say' in action) return { type: 'text', text: action.say }
  const call = { type: 'tool_use', id: `toolu_${randomUUID().slice(0, 8)}` }
  if ('tool' in action) return { ...call, name: action.tool, input: action.input ?? {} }
  if ('mcp' in action)
    return { ...call, name: `mcp__${action.server ?? 'bide'}__${action.mcp}`, input: action.input ?? {} }
  return {
    ...call,
    name: 'Bash',
    input: { command: action.shell, ...(action.background && { run_in_background: true }) },
  }
}

function respond(actions: Action[], { model, stream }: Body, response: Parameters<typeof sendJson>[0]): undefined {
  const content = actions.map(blockOf)
  const stop = { stop_reason: content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn' }
  const message = { id: `msg_${randomUUID().slice(0, 8)}`, type: 'message', role: 'assistant', model, usage: USAGE }
  if (!stream) return sendJson(response, { ...message, content, ...stop })
  return sendEvents(response, [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => {
      const [empty, delta] =
        block.type === 'text'
          ? [{ text: '' }, { type: 'text_delta', text: block.text }]
          : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]
    }),
    { type: 'message_delta', delta: stop, usage: USAGE },
    { type: 'message_stop' },
  ])
}
