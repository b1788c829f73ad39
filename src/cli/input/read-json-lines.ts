import { splitLines } from '../../features/replay/split-lines.js'
import { reportFailure } from '../report-failure.js'
import { usageError } from '../usage-error.js'

const BLANK_OR_COMMENT = /^(?:$|#|\/\/)/

export interface JsonLineForm<Value> {
  maxLineMb: number
  example: string
  /** Undefined if the fields do not fit. Zod would take longer to load than these commands take to run. */
  read(fields: Record<string, unknown>): Value | undefined
}

/** The values on stdin, one a line. A bad line is reported and the rest are read, so that one slip costs one verdict. */
export async function* readJsonLines<Value>(form: JsonLineForm<Value>): AsyncGenerator<Value> {
  let number = 0
  const refuse = (fault: string): void => {
    process.exitCode = reportFailure(usageError(`Line ${number} ${fault}, so it has no verdict.`), true)
  }
  for await (const read of splitLines(process.stdin, form.maxLineMb * 2 ** 20)) {
    // A JSON string cannot hold a bare CR, so one can only end a line.
    for (const line of read?.split('\r').map((part) => part.trim()) ?? [null]) {
      number++
      if (line === null) refuse(`is over ${form.maxLineMb} MB`)
      else if (!BLANK_OR_COMMENT.test(line)) {
        const value = form.read(fieldsOf(line))
        if (value === undefined) refuse(`is not JSON like ${form.example}`)
        else yield value
      }
    }
  }
}

/** A line that was cut from an array may still end in its comma. */
function fieldsOf(line: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(line.endsWith(',') ? line.slice(0, -1) : line))
  } catch {
    return {}
  }
}
