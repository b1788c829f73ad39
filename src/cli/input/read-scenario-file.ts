import { createReadStream } from 'node:fs'
import { parse as parseWithComments, type ParseError } from 'jsonc-parser'
import { parse } from 'yaml'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { oneLine } from '../text/one-line.js'
import { usageError } from '../usage-error.js'
import { readWhole } from './read-whole.js'

const MAX_FILE_MB = 64
/** Text from a web page brings no-break spaces, which YAML takes for letters. Those inside a reply are kept. */
const PASTED_SPACES = /^[ \u00a0-]*(?:\w+:\u00a0)?/gm

/** What a YAML or JSON file holds, or for `-` stdin. Its shape is not checked. */
export async function readScenarioFile(file: string): Promise<unknown> {
  const what = file === '-' ? 'The input' : file
  try {
    const stream = file === '-' ? process.stdin : createReadStream(file)
    const text = await readWhole(stream, { maxMb: MAX_FILE_MB, what, cure: 'split its scenarios into several files' })
    if (text.trim() === '') throw new Error('it is empty')
    return parseJson(text) ?? parseYaml(text)
  } catch (error) {
    if (error instanceof BideError) throw error
    const why = oneLine(messageOf(error).split('\n')[0] ?? '').replace(/:$/, '')
    throw usageError(
      `${what} cannot be read (${why}); give a YAML or JSON list of scenarios, as \`bide simulate --help\` shows.`,
    )
  }
}

function parseYaml(text: string): unknown {
  const spaced = text.replace(PASTED_SPACES, (lead) => lead.replaceAll('\u00a0', ' '))
  return parse(spaced, { maxAliasCount: -1, merge: true })
}

/** JSON is YAML too, but its own parser is far quicker on a large file, and its comments are not YAML's. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    const errors: ParseError[] = []
    const value: unknown = parseWithComments(text, errors, { allowTrailingComma: true })
    return errors.length === 0 ? value : undefined
  }
}
