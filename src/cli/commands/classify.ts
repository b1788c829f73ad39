import { BideError } from '../../actors/contract/bide-error.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import type { TurnReading } from '../../detect/turn-reading.js'
import { splitLines } from '../../io/transcripts/split-lines.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { oneLine } from '../text/one-line.js'

const MAX_REPLY_MB = 64
const MAX_REPLY_BYTES = MAX_REPLY_MB * 1024 * 1024

export const classify: Define = (command, cli) => {
  command
    .argument('<text>', 'the reply, or - to read it from stdin (with --json: lines of {"id", "text"})')
    .action(async (text: string) => {
      if (text === '-' && cli.json) return classifyLines(cli)
      const reading = classifyTurn(text === '-' ? await readStdin() : text)
      cli.print(reading, () => describe(reading, cli))
    })
}

/** A bad line is reported and the rest are still read, so that one slip in a large file costs one verdict. */
async function classifyLines(cli: Cli): Promise<void> {
  let number = 0
  for await (const line of splitLines(process.stdin, MAX_REPLY_BYTES)) {
    number++
    if (line === '') continue
    const reply = line === null ? undefined : parseLine(line)
    if (reply) {
      cli.print({ id: reply.id, ...classifyTurn(reply.text) }, '')
    } else {
      const fault = line === null ? `is over ${MAX_REPLY_MB} MB` : 'is not JSON like {"id": 1, "text": "Done."}'
      cli.note(`bide: Line ${number} ${fault}, so it has no verdict.`)
      process.exitCode = 2
    }
  }
}

/** Checked without zod, which would take longer to load than the rest of the command takes to run. */
function parseLine(line: string): { id: unknown; text: string } | undefined {
  try {
    const value: unknown = JSON.parse(line)
    if (typeof value !== 'object' || value === null || !('text' in value) || typeof value.text !== 'string')
      return undefined
    return { id: 'id' in value ? value.id : undefined, text: value.text }
  } catch {
    return undefined
  }
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of process.stdin) {
    bytes += chunk.length
    if (bytes > MAX_REPLY_BYTES) {
      throw new BideError('too_large', `The reply is over ${MAX_REPLY_MB} MB; pass only the turn's last message.`)
    }
    chunks.push(chunk)
  }
  return Buffer.concat(chunks).toString()
}

function describe({ kind, patternId, category, matched, etaMinutes }: TurnReading, { paint }: Cli): string {
  return [
    paint('bold', kind),
    patternId && `  rule     ${patternId}${category ? ` (${category})` : ''}`,
    matched && `  matched  ${oneLine(matched)}`,
    etaMinutes && `  ETA      ${etaMinutes} min`,
  ]
    .filter(Boolean)
    .join('\n')
}
