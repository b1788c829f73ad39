import { mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

export interface SocketAddress {
  dataDir: string
  /** A short word. The socket is `NAME.sock` in the data folder. */
  name: string
}

/** macOS allows 103 bytes and Linux 107, and Node cuts a longer path without a word. */
const MAX_PATH_BYTES = 100

const fits = (path: string): boolean => Buffer.byteLength(path) <= MAX_PATH_BYTES

export function socketFile({ dataDir, name }: SocketAddress): string {
  return resolve(dataDir, `${name}.sock`)
}

/** Lends a path to the socket that is short enough to bind or connect to: its own, or one through a private link. */
export async function withSocketPath<Result>(
  address: SocketAddress,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  if (fits(socketFile(address))) return use(socketFile(address))
  const through = (folder: string): string => join(folder, 'd', `${address.name}.sock`)
  const parent = fits(through(join(tmpdir(), 'bide-XXXXXX'))) ? tmpdir() : '/tmp'
  const folder = mkdtempSync(join(parent, 'bide-'))
  try {
    symlinkSync(resolve(address.dataDir), join(folder, 'd'))
    return await use(through(folder))
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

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
