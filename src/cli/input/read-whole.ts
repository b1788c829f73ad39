import type { Readable } from 'node:stream'
import { BideError } from '../../actors/contract/bide-error.js'
import { decodeText } from '../../io/files.js'

interface Limit {
  maxMb: number
  /** The subject of the error's sentence. */
  what: string
  cure: string
}

/** All the text of a stream. It stops reading at the limit. */
export async function readWhole(stream: Readable, { maxMb, what, cure }: Limit): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of stream) {
    bytes += chunk.length
    if (bytes > maxMb * 2 ** 20) throw new BideError('too_large', `${what} is over ${maxMb} MB; ${cure}.`)
    chunks.push(chunk)
  }
  return decodeText(Buffer.concat(chunks))
}
