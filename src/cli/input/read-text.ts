import { MAX_MESSAGE_BYTES } from '../../ui-bridge/protocol.js'
import { usageError } from '../usage-error.js'
import { readWhole } from './read-whole.js'

/** A prompt or a message: the argument itself, or for `-` all of stdin. `what` names it in an error. */
export async function readText(argument: string, what: string): Promise<string> {
  const limit = {
    maxMb: MAX_MESSAGE_BYTES / 2 ** 20,
    what: `The ${what}`,
    cure: 'put the long part in a file and name that',
  }
  const text = argument === '-' ? (await readWhole(process.stdin, limit)).trimEnd() : argument
  if (!/\S/.test(text)) throw usageError(`The ${what} is empty; give it as an argument, or as - and on stdin.`)
  return text
}
