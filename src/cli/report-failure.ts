import { BideError, messageOf, type ErrorCode } from '../actors/contract/bide-error.js'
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

/** Prints an error as one sentence on stderr, and returns the exit code for it. BIDE_DEBUG adds the stack. */
export function reportFailure(error: unknown): number {
  const detail = process.env['BIDE_DEBUG'] && error instanceof Error ? error.stack : undefined
  process.stderr.write(`bide: ${plainText(detail ?? messageOf(error))}\n`)
  return exitCodeOf(error)
}

export function exitCodeOf(error: unknown): 1 | 2 {
  return error instanceof BideError && USAGE.includes(error.code) ? 2 : 1
}
