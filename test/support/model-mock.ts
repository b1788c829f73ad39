import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'

/** One step of a conversation, in no provider's words. */
export type Entry =
  | { role: 'user' | 'assistant'; text: string }
  | { role: 'call'; text: string; name: string; input: unknown }
  | { role: 'result'; text: string }

interface Conversation {
  system: string
  entries: Entry[]
  /** The names of the tools on offer. */
  tools: string[]
}

export interface ModelCall extends Conversation {
  /** All that the model was told since it last spoke: user messages and tool results. */
  news: string
  /** Whether a tool's result is among the news. */
  afterTool: boolean
  /** The request as it came. */
  path: string
  body: unknown
  headers: IncomingHttpHeaders
}

export type Action =
  | { say: string }
  | { shell: string; background?: boolean }
  | { mcp: string; server?: string; input?: object }
  | { tool: string; input?: object }

interface HttpFailure {
  fail: number
  message?: string
  headers?: Record<string, string>
}

/** `drop` cuts the connection. To hang, return a promise: see `gate`. */
export type Reply = Action | Action[] | HttpFailure | { drop: true }
export type Script = (call: ModelCall) => Reply | Promise<Reply>

/** One provider's HTTP API. */
export interface WireFormat {
  /** Reads a call of the model. For any other request (a title, a token count) it answers and returns undefined. */
  read(request: { path: string; body: unknown }, response: ServerResponse): Conversation | undefined
  reply(actions: Action[], call: ModelCall, response: ServerResponse): void
  /** The body of an error. */
  error(failure: HttpFailure): object
}

export interface ModelMock {
  /** `http://127.0.0.1:PORT` */
  url: string
  calls: ModelCall[]
  /** Resolves with the first call, past or future, that matches. */
  called(matches: (call: ModelCall) => boolean): Promise<ModelCall>
  close(): Promise<void>
}

export async function startModelMock(format: WireFormat, script: Script): Promise<ModelMock> {
  const calls: ModelCall[] = []
  const arrivals = new EventTarget()
  const server = createServer(async (request, response) => {
    try {
      const raw = await readText(request)
      const body: unknown = raw ? JSON.parse(raw) : undefined
      const conversation = format.read({ path: request.url ?? '/', body }, response)
      if (!conversation) return
      const call = {
        ...conversation,
        ...newsOf(conversation.entries),
        path: request.url ?? '/',
        body,
        headers: request.headers,
      }
      calls.push(call)
      arrivals.dispatchEvent(new Event('call'))
      const reply = await script(call)
      if ('drop' in reply) response.destroy()
      else if ('fail' in reply) sendJson(response, format.error(reply), reply.fail, reply.headers)
      else format.reply([reply].flat(), call, response)
    } catch (error) {
      if (response.headersSent) response.destroy()
      else sendJson(response, format.error({ fail: 400, message: `The mock threw: ${String(error)}` }), 400)
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    async called(matches) {
      for (;;) {
        const found = calls.find(matches)
        if (found) return found
        await once(arrivals, 'call')
      }
    },
    async close() {
      server.close()
      server.closeAllConnections()
    },
  }
}

/** Replies in order, and repeats the last. */
export function inOrder(...replies: (Reply | Script)[]): Script {
  let next = 0
  return (call) => {
    const reply = replies[Math.min(next++, replies.length - 1)]!
    return typeof reply === 'function' ? reply(call) : reply
  }
}

/** A reply that hangs until it is released: `inOrder(slow.hold({ say: 'Done.' }))`, then `slow.release()`. */
export function gate(): { hold(reply: Reply): Script; release(): void } {
  let release = (): void => {}
  const released = new Promise<void>((resolve) => (release = resolve))
  return { hold: (reply) => () => released.then(() => reply), release }
}

export function sendJson(response: ServerResponse, body: object, status = 200, headers = {}): undefined {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
}

/** Server-sent events. One that has a `type` is named after it. */
export function sendEvents(response: ServerResponse, events: (object | string)[], headers = {}): undefined {
  response.writeHead(200, { 'content-type': 'text/event-stream', ...headers })
  for (const event of events) {
    if (typeof event === 'object' && 'type' in event) response.write(`event: ${String(event.type)}\n`)
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
  }
  response.end()
}

function newsOf(entries: Entry[]): Pick<ModelCall, 'news' | 'afterTool'> {
  const news = entries.slice(entries.findLastIndex(({ role }) => role === 'assistant' || role === 'call') + 1)
  return { news: news.map(({ text }) => text).join('\n'), afterTool: news.some(({ role }) => role === 'result') }
}
