import { BideError } from '../../actors/contract/bide-error.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import type { TurnReading } from '../../detect/turn-reading.js'
import { decodeText } from '../../io/settings/decode-text.js'
import type { Cli } from '../cli.js'
import { readJsonLines } from '../input/read-json-lines.js'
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

async function classifyLines(cli: Cli): Promise<void> {
  const replies = readJsonLines(cli, {
    maxLineMb: MAX_REPLY_MB,
    example: '{"id": 1, "text": "Done."}',
    read: ({ id, text }) => (typeof text === 'string' ? { id, text } : undefined),
  })
  for await (const { id, text } of replies) cli.print({ id, ...classifyTurn(text) }, '')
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
  return decodeText(Buffer.concat(chunks))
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
