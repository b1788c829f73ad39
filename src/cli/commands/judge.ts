import { type CommandVerdict, judgeCommand } from '../../detect/command/judge-command.js'
import type { Cli } from '../cli.js'
import { readJsonLines } from '../input/read-json-lines.js'
import { readText } from '../input/read-text.js'
import type { Define } from '../registry.js'

const MAX_LINE_MB = 16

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

async function judgeLines(cli: Cli, usualCwd: string | undefined): Promise<void> {
  const commands = readJsonLines({
    maxLineMb: MAX_LINE_MB,
    example: '{"id": 1, "command": "ls -R"}',
    read: ({ id, command, cwd = null }) =>
      typeof command === 'string' && (cwd === null || typeof cwd === 'string') ? { id, command, cwd } : undefined,
  })
  for await (const { id, command, cwd } of commands) cli.print({ id, ...judgeCommand(command, cwd ?? usualCwd) }, '')
}

function describe({ search, runaway, readOnly, shapes }: CommandVerdict): string {
  const answer = (isSo: boolean): string => (isSo ? 'yes' : 'no')
  return [
    `search     ${answer(search)}`,
    `runaway    ${answer(runaway)}${runaway ? ` (${shapes.join(', ')})` : ''}`,
    `read-only  ${answer(readOnly)}`,
  ].join('\n')
}
