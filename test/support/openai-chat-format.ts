import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { sendEvents, sendJson, type Action, type Entry, type WireFormat } from './model-mock.js'

interface Message {
  role: string
  content: string | { text?: string }[] | null
  tool_calls?: { function: { name: string; arguments: string } }[]
}
interface Body {
  messages: Message[]
  tools?: { function: { name: string } }[]
}

/** How one agent names its tools. */
export interface ToolNames {
  shell(command: string, background: boolean): [name: string, input: object]
  mcp(server: string, tool: string): string
}

/** OpenAI's chat completions. */
export const openaiChatFormat = (names: ToolNames): WireFormat => ({
  read({ path, body }, response) {
    if (!path.endsWith('/chat/completions')) return sendJson(response, {}, 404)
    const { messages, tools = [] } = body as Body
    // The CLI's own side call, for a title, offers no tools.
    if (tools.length === 0) return respond([{ say: 'A title' }], names, response)
    const isSystem = ({ role }: Message): boolean => role === 'system'
    return {
      system: messages.filter(isSystem).map(textOf).join('\n'),
      entries: messages.filter((message) => !isSystem(message)).flatMap(entriesOf),
      tools: tools.map((tool) => tool.function.name),
    }
  },
  reply: (actions, _call, response) => respond(actions, names, response),
  error: ({ fail, message = `Mock failure ${fail}` }) => ({ error: { message, type: 'mock_error' } }),
})

function textOf({ content }: Message): string {
  return typeof content === 'string' ? content : (content ?? []).map(({ text }) => text ?? '').join('\n')
}

function entriesOf(message: Message): Entry[] {
  const text = textOf(message)
  if (message.role !== 'assistant') return [{ role: message.role === 'tool' ? 'result' : 'user', text }]
  const calls = (message.tool_calls ?? []).map(({ function: { name, arguments: json } }): Entry => {
    return { role: 'call', name, input: JSON.parse(json), text: json }
  })
  return text === '' ? calls : [{ role: 'assistant', text }, ...calls]
}

function deltaOf(action: Action, index: number, names: ToolNames): object {
  const call = (name: string, input = {}): object => {
    const id = `call_${randomUUID().slice(0, 8)}`
    return { tool_calls: [{ index, id, type: 'function', function: { name, arguments: JSON.stringify(input) } }] }
  }
  if ('say' in action) return { content: action.say }
  if ('tool' in action) return call(action.tool, action.input)
  if ('mcp' in action) return call(names.mcp(action.server ?? 'bide', action.mcp), action.input)
  return call(...names.shell(action.shell, action.background ?? false))
}

function respond(actions: Action[], names: ToolNames, response: ServerResponse): undefined {
  const id = `chatcmpl-${randomUUID().slice(0, 8)}`
  const finish_reason = actions.every((action) => 'say' in action) ? 'stop' : 'tool_calls'
  return sendEvents(response, [
    ...actions.map((action, index) => ({
      id,
      choices: [{ index: 0, delta: { role: 'assistant', ...deltaOf(action, index, names) } }],
    })),
    {
      id,
      choices: [{ index: 0, delta: {}, finish_reason }],
      usage: { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 },
    },
    '[DONE]',
  ])
}
