import { findDataDir } from '../io/settings/places.js'
import { jsonLine } from './text/json-line.js'
import { createPaint, type Paint } from './text/paint.js'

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
