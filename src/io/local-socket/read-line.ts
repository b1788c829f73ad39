import type { Socket } from 'node:net'

/** Holds the longest message, a million characters, even if JSON escapes every one. */
export const MAX_LINE_BYTES = 8 * 1024 * 1024

const NEWLINE = 0x0a

/** The first line that a socket gives. All that follows it, or the limit, is read and dropped. */
export function readLine(socket: Socket): Promise<{ line: string } | { missing: 'closed' | 'too_long' }> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = []
    let bytes = 0
    const take = (chunk: Buffer): void => {
      const end = chunk.indexOf(NEWLINE)
      const part = end < 0 ? chunk : chunk.subarray(0, end)
      chunks.push(part)
      bytes += part.length
      if (end < 0 && bytes <= MAX_LINE_BYTES) return
      socket.off('data', take)
      resolve(bytes > MAX_LINE_BYTES ? { missing: 'too_long' } : { line: Buffer.concat(chunks).toString() })
      chunks.length = 0
    }
    socket.on('data', take)
    socket.once('close', () => resolve({ missing: 'closed' }))
  })
}
