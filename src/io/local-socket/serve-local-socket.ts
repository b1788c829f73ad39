import { once } from 'node:events'
import { chmodSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { messageOf } from '../../actors/contract/bide-error.js'
import { MAX_LINE_BYTES, readLine, type SocketAddress, socketFile, withSocketPath } from './socket-line.js'

/** Each waiting agent holds one. */
const MAX_CONNECTIONS = 4096
/** A client writes its request as soon as it is connected. */
const REQUEST_TIMEOUT_MS = 60_000

/** Answers with JSON data; what it throws reaches the client in words. `gone` aborts when nobody awaits the answer. */
export type HandleRequest = (request: unknown, gone: AbortSignal) => unknown

/**
 * Serves one JSON line for each connection, on a socket that only this user can open. The caller must hold the data
 * folder's lock, which is what makes a socket that is already there a dead one.
 */
export async function serveLocalSocket(
  address: SocketAddress,
  handle: HandleRequest,
): Promise<{ close(): Promise<void> }> {
  const sockets = new Set<Socket>()
  const server = createServer((socket) => {
    sockets.add(socket)
    socket.once('close', () => sockets.delete(socket))
    void serve(socket, handle)
  })
  server.maxConnections = MAX_CONNECTIONS
  const file = socketFile(address)
  rmSync(file, { force: true })
  await withSocketPath(address, (path) => once(server.listen(path), 'listening'))
  chmodSync(file, 0o600)
  // A failed accept, as when file descriptors run out, costs that one client its connection.
  server.on('error', () => {})
  server.unref()
  return {
    async close() {
      if (!server.listening) return
      const closed = once(server.close(), 'close')
      rmSync(file, { force: true })
      for (const socket of sockets) socket.destroy()
      await closed
    },
  }
}

async function serve(socket: Socket, handle: HandleRequest): Promise<void> {
  const gone = new AbortController()
  socket.on('error', () => socket.destroy())
  socket.once('close', () => gone.abort())
  socket.setTimeout(REQUEST_TIMEOUT_MS, () => socket.destroy())
  const read = await readLine(socket)
  if (socket.destroyed) return
  socket.setTimeout(0)
  let reply: string
  try {
    if (!('line' in read)) throw new Error(`The request is over ${MAX_LINE_BYTES} bytes; send less.`)
    reply = JSON.stringify({ result: await handle(JSON.parse(read.line), gone.signal) })
  } catch (error) {
    reply = JSON.stringify({ error: messageOf(error) })
  }
  socket.setTimeout(REQUEST_TIMEOUT_MS).end(`${reply}\n`)
}
