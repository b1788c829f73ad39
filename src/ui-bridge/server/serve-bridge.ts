import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server } from 'node:http'
import type { Duplex } from 'node:stream'
import { WebSocketServer } from 'ws'
import { MAX_MESSAGE_BYTES } from '../protocol.js'
import { refusalOf } from './access.js'
import { answerHttp } from './answer-http.js'
import type { BridgeOptions, Counts } from './bridge-options.js'
import { Connection } from './client-connection.js'

const MAX_CONNECTIONS = 2000
const CLOSE_WITHIN_MS = 1000
const GOING_AWAY = 1001

export interface Bridge {
  /** Where this machine reaches it, such as `http://127.0.0.1:4711`. */
  url: string
  port: number
  /** Closes every connection, and leaves the supervisor open. */
  close(): Promise<void>
}

/** Serves a supervisor over a WebSocket, with the console, /healthz and /metrics on the same port. */
export async function serveBridge(options: BridgeOptions): Promise<Bridge> {
  const counts: Counts = { clients: 0, requests: 0, errors: 0, refused: 0, dropped: 0 }
  // Up to twice the limit a message is read, so that it can get a coded error. Past that its socket is closed.
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 2 * MAX_MESSAGE_BYTES })
  const server = createServer({ keepAlive: true, keepAliveInitialDelay: 30_000 }, (request, response) => {
    answerHttp(request, options, counts).then(
      ({ status, headers, body }) => response.writeHead(status, headers).end(body),
      () => response.writeHead(503).end(),
    )
  })
  server.maxConnections = MAX_CONNECTIONS

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const message = await refusalOf(request, options)
    if (!message) return sockets.handleUpgrade(request, socket, head, (each) => new Connection(each, options, counts))
    counts.refused++
    const body = JSON.stringify({ error: { code: 'unauthorized', message } })
    const headers = `Connection: close\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`
    socket.end(`HTTP/1.1 403 Forbidden\r\n${headers}\r\n\r\n${body}`, () => socket.destroy())
  }
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    upgrade(request, socket, head).catch(() => socket.destroy())
  })

  await once(server.listen(options.port ?? 0, options.listen ?? '127.0.0.1'), 'listening')
  // A failed accept, as when file descriptors run out, costs that one caller its connection and no more.
  server.on('error', () => counts.errors++)
  return { ...addressOf(server), close: () => close(server, sockets) }
}

function addressOf(server: Server): { url: string; port: number } {
  const bound = server.address()
  if (bound === null || typeof bound === 'string') throw new Error('The bridge is not listening on a port.')
  const host = bound.address === '0.0.0.0' || bound.address === '::' ? '127.0.0.1' : bound.address
  return { url: `http://${host.includes(':') ? `[${host}]` : host}:${bound.port}`, port: bound.port }
}

async function close(server: Server, sockets: WebSocketServer): Promise<void> {
  const closed = Promise.all([server, sockets].map((each) => new Promise((resolve) => each.close(resolve))))
  server.closeAllConnections()
  for (const client of sockets.clients) client.close(GOING_AWAY)
  const timer = setTimeout(() => sockets.clients.forEach((client) => client.terminate()), CLOSE_WITHIN_MS)
  await closed
  clearTimeout(timer)
}
