import { BideError, type ErrorCode, messageOf } from '../actors/contract/bide-error.js'
import { findDataDir } from '../io/settings/places.js'
import { createPaint, jsonLine, type Paint, plainText } from './text/terminal-text.js'

/** What every command is given. Read its fields inside an action, once the flags are parsed. */
export interface Cli {
  readonly json: boolean
  /** Absolute. It may not exist yet. */
  readonly dataDir: string
  /** The arguments after `--`. Commander also lists them as the last operands. */
  readonly passedOn: string[]
  /** Colours for stdout and for stderr. They do nothing off a terminal. */
  readonly paint: Paint
  readonly paintNote: Paint
  /** Prints `value` as one line under `--json`, and otherwise the text, unless it is empty. Pass an agent's words through `plainText`. */
  print(value: unknown, text: string | (() => string)): void
  /** A line for the person, on stderr. */
  note(text: string): void
}

export function createCli(args: string[], flags: () => { json?: boolean; data?: string }): Cli {
  return {
    get json() {
      return flags().json === true
    },
    get dataDir() {
      return findDataDir(flags().data)
    },
    passedOn: args.includes('--') ? args.slice(args.indexOf('--') + 1) : [],
    paint: createPaint(process.stdout),
    paintNote: createPaint(process.stderr),
    print(value, text) {
      const line = flags().json ? jsonLine(value) : typeof text === 'string' ? text : text()
      if (line !== '') process.stdout.write(`${line}\n`)
    },
    note(text) {
      process.stderr.write(`${text}\n`)
    },
  }
}

/** An error that ends the command with exit code 2. */
export function usageError(message: string): BideError {
  return new BideError('invalid_argument', message)
}

/** Why a file could not be opened, without its path: a secret may have been given in place of that. */
export function fileProblem(error: unknown): string {
  return messageOf(error).replace(/,.*/s, '')
}

/** Whether a command line has `--json`, for what is printed before or without its being parsed. */
export function asksForJson(args: string[]): boolean {
  return args.find((arg) => arg === '--json' || arg === '--') === '--json'
}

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
