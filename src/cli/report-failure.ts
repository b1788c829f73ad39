import { BideError, messageOf, type ErrorCode } from '../actors/contract/bide-error.js'
import { jsonLine } from './text/json-line.js'
import { plainText } from './text/plain-text.js'

/** The command line or the settings must change before it can work. */
const USAGE: ErrorCode[] = [
  'invalid_argument',
  'invalid_setting',
  'too_large',
  'unknown_session',
  'ambiguous_session',
  'name_taken',
  'unknown_engine',
  'no_such_folder',
]

/**
 * Prints an error as one line on stderr, and returns the exit code for it. Under `--json` the line is JSON with the
 * error's code. It stays off stdout, where a script would take it for a result. BIDE_DEBUG adds the stack.
 */
export function reportFailure(error: unknown, asJson: boolean): number {
  const stack = process.env['BIDE_DEBUG'] && error instanceof Error ? error.stack : undefined
  const code = error instanceof BideError ? error.code : 'internal'
  const message = messageOf(error)
  const line = asJson ? jsonLine({ type: 'error', code, message, stack }) : `bide: ${plainText(stack ?? message)}`
  process.stderr.write(`${line}\n`)
  return exitCodeOf(error)
}

export function exitCodeOf(error: unknown): 1 | 2 {
  return error instanceof BideError && USAGE.includes(error.code) ? 2 : 1
}
