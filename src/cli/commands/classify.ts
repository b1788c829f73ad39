import { classifyTurn } from '../../detect/classify-turn.js'
import type { TurnReading } from '../../detect/turn-reading.js'
import type { Cli } from '../cli.js'
import { readJsonLines } from '../input/read-json-lines.js'
import { readWhole } from '../input/read-whole.js'
import type { Define } from '../registry.js'
import { oneLine } from '../text/one-line.js'

const REPLY_LIMIT = { maxMb: 64, what: 'The reply', cure: "pass only the turn's last message" }

export const classify: Define = (command, cli) => {
  command
    .argument('<text>', 'the reply, or - to read it from stdin (with --json: lines of {"id", "text"})')
    .action(async (text: string) => {
      if (text === '-' && cli.json) return classifyLines(cli)
      const reading = classifyTurn(text === '-' ? await readWhole(process.stdin, REPLY_LIMIT) : text)
      cli.print(reading, () => describe(reading, cli))
    })
}

async function classifyLines(cli: Cli): Promise<void> {
  const replies = readJsonLines({
    maxLineMb: REPLY_LIMIT.maxMb,
    example: '{"id": 1, "text": "Done."}',
    read: ({ id, text }) => (typeof text === 'string' ? { id, text } : undefined),
  })
  for await (const { id, text } of replies) cli.print({ id, ...classifyTurn(text) }, '')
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
