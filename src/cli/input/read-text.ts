import { BideError } from '../../actors/contract/bide-error.js'
import { decodeText } from '../../io/settings/decode-text.js'
import { MAX_MESSAGE_BYTES } from '../../ui-bridge/protocol.js'
import { usageError } from '../usage-error.js'

/** A prompt or a message: the argument itself, or for `-` all of stdin. `what` names it in an error. */
export async function readText(argument: string, what: string): Promise<string> {
  const text = argument === '-' ? await readInput(what) : argument
  if (!/\S/.test(text)) throw usageError(`The ${what} is empty; give it as an argument, or as - and on stdin.`)
  return text
}

async function readInput(what: string): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of process.stdin) {
    chunks.push(chunk)
    size += chunk.length
    if (size > MAX_MESSAGE_BYTES) {
      throw new BideError('too_large', `The ${what} is over 4 MB; put the long part in a file and name that.`)
    }
  }
  return decodeText(Buffer.concat(chunks)).trimEnd()
}
