import { sendEvents, sendJson, type Action, type Entry, type WireFormat } from './model-mock.js'

interface Part {
  text?: string
  functionCall?: { name: string; args: unknown }
  functionResponse?: { response: { output?: string; error?: string } }
}
interface Body {
  systemInstruction?: { parts: Part[] }
  contents: { role: string; parts: Part[] }[]
  tools?: { functionDeclarations?: { name: string }[] }[]
}

const STATUSES: Record<number, string> = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED' }

/** The Gemini API, with Gemini CLI's names for the tools. */
export const geminiFormat: WireFormat = {
  read({ path, body }, response) {
    if (path.includes(':countTokens')) return sendJson(response, { totalTokens: 1000 })
    // The CLI's own side calls, for routing or a summary, are not streamed.
    if (!path.includes(':streamGenerateContent')) return sendJson(response, candidate([{ text: '{}' }]))
    const { systemInstruction, contents, tools = [] } = body as Body
    return {
      system: (systemInstruction?.parts ?? []).map(({ text }) => text).join('\n'),
      entries: contents.flatMap(({ role, parts }) => parts.map((part) => entryOf(role, part))),
      tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
    }
  },
  reply: (actions, _call, response) => sendEvents(response, [asSent(candidate(actions.map(partOf)))]),
  error({ fail, message = `Mock failure ${fail}`, headers = {} }) {
    // This API says when to come back in the body, not in a header.
    const seconds = headers['retry-after']
    const details = seconds ? [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${seconds}s` }] : []
    return { error: { code: fail, message, status: STATUSES[fail] ?? 'INTERNAL', details } }
  },
}

function entryOf(role: string, { text = '', functionCall, functionResponse }: Part): Entry {
  if (functionCall) {
    return { role: 'call', name: functionCall.name, input: functionCall.args, text: JSON.stringify(functionCall.args) }
  }
  if (!functionResponse) return { role: role === 'model' ? 'assistant' : 'user', text }
  return { role: 'result', text: functionResponse.response.output ?? functionResponse.response.error ?? '' }
}

function partOf(action: Action): Part {
  const call = (name: string, args = {}): Part => ({ functionCall: { name, args } })
  if ('say' in action) return { text: action.say }
  if ('tool' in action) return call(action.tool, action.input)
  if ('mcp' in action) return call(`mcp_${action.server ?? 'bide'}_${action.mcp}`, action.input)
  return call('run_shell_command', { command: action.shell, ...(action.background && { is_background: true }) })
}

function candidate(parts: Part[]): object {
  return {
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100, totalTokenCount: 1100 },
  }
}

/** Google's client cannot read an event that holds a raw line separator. */
function asSent(event: object): string {
  return JSON.stringify(event).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')
}
