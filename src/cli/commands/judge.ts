import { type CommandVerdict, judgeCommand } from '../../detect/command/judge-command.js'
import { splitLines } from '../../io/transcripts/split-lines.js'
import type { Cli } from '../cli.js'
import { readText } from '../input/read-text.js'
import type { Define } from '../registry.js'

const MAX_LINE_MB = 16
const MAX_LINE_BYTES = MAX_LINE_MB * 1024 * 1024

export const judge: Define = (command, cli) => {
  command
    .argument(
      '<text>',
      'the shell command, or - to read it from stdin (with --json: lines of {"id", "command", "cwd"})',
    )
    .option('--cwd <folder>', 'the folder that it would run in, so that . can be a wide root')
    .action(async (text: string, { cwd }: { cwd?: string }) => {
      if (text === '-' && cli.json) return judgeLines(cli, cwd)
      const verdict = judgeCommand((await readText(text, 'command')).replaceAll('\r\n', '\n'), cwd)
      cli.print(verdict, () => describe(verdict))
    })
}

/** A bad line is reported and the rest are still read, so that one slip in a large file costs one verdict. */
async function judgeLines(cli: Cli, cwd: string | undefined): Promise<void> {
  let number = 0
  for await (const line of splitLines(process.stdin, MAX_LINE_BYTES)) {
    number++
    if (line === '') continue
    const asked = line === null ? undefined : parseLine(line)
    if (asked) {
      cli.print({ id: asked.id, ...judgeCommand(asked.command, asked.cwd ?? cwd) }, '')
    } else {
      const fault = line === null ? `is over ${MAX_LINE_MB} MB` : 'is not JSON like {"id": 1, "command": "ls -R"}'
      cli.note(`bide: Line ${number} ${fault}, so it has no verdict.`)
      process.exitCode = 2
    }
  }
}

/** Checked without zod, which would take longer to load than the rest of the command takes to run. */
function parseLine(line: string): { id: unknown; command: string; cwd: string | undefined } | undefined {
  try {
    const { id, command, cwd = null }: Record<string, unknown> = JSON.parse(line)
    if (typeof command !== 'string' || (cwd !== null && typeof cwd !== 'string')) return undefined
    return { id, command, cwd: cwd ?? undefined }
  } catch {
    return undefined
  }
}

function describe({ search, runaway, readOnly, shapes }: CommandVerdict): string {
  const answer = (isSo: boolean): string => (isSo ? 'yes' : 'no')
  return [
    `search     ${answer(search)}`,
    `runaway    ${answer(runaway)}${runaway ? ` (${shapes.join(', ')})` : ''}`,
    `read-only  ${answer(readOnly)}`,
  ].join('\n')
}
