import type { Invocation } from './invocation.js'
import { readCommandLine } from './read-command-line.js'

const spelling = ({ program, args }: Invocation): string =>
  JSON.stringify([program, ...args.map(({ value }) => value)]).replace(/^(\["(?:npm|pnpm|yarn|bun)"),"run"/, '$1')

/** Whether a command line runs every program of `wanted`, with the same arguments. */
export function runsCommand(text: string, wanted: string): boolean {
  const run = readCommandLine(text)?.invocations.map(spelling) ?? []
  const needed = readCommandLine(wanted)?.invocations.map(spelling) ?? []
  return needed.length > 0 && needed.every((each) => run.includes(each))
}
