import { once } from 'node:events'
import { Socket } from 'node:net'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { MAX_LINE_BYTES, readLine, type SocketAddress, socketFile, withSocketPath } from './socket-line.js'

/**
 * Sends one request and resolves with its answer. It rejects with `unreachable` if no supervisor listens, if that one
 * goes before it answers or if `signal` aborts, and with `refused` and the handler's words if the handler threw.
 * It loads no library, since a hook runs it on every tool call.
 */
export async function askLocalSocket(address: SocketAddress, request: unknown, signal?: AbortSignal): Promise<unknown> {
  const line = JSON.stringify(request)
  if (Buffer.byteLength(line) > MAX_LINE_BYTES) {
    throw new BideError('too_large', `The request is over ${MAX_LINE_BYTES} bytes; send less.`)
  }
  const unreachable = (why: string): BideError =>
    new BideError('unreachable', `Bide does not answer at ${socketFile(address)} (${why}); is it running?`)
  const socket = new Socket()
  const hangUp = (): void => void socket.destroy()
  socket.on('error', hangUp)
  signal?.addEventListener('abort', hangUp)
  try {
    const reading = readLine(socket)
    await withSocketPath(address, (path) => once(socket.connect(path), 'connect', { signal })).catch((error) => {
      throw unreachable(messageOf(error))
    })
    socket.write(`${line}\n`)
    const read = await reading
    if ('line' in read) return resultOf(read.line)
    if (read.missing === 'closed') throw unreachable('the connection closed')
    throw new BideError('too_large', `The answer is over ${MAX_LINE_BYTES} bytes.`)
  } finally {
    signal?.removeEventListener('abort', hangUp)
    hangUp()
  }
}

function resultOf(line: string): unknown {
  const reply: { result?: unknown; error?: string } = JSON.parse(line)
  if (reply.error !== undefined) throw new BideError('refused', reply.error)
  return reply.result
}
