import type { CommandProcess, RunningCommand } from './command-tracker.js'

export interface Copies {
  first: { command: RunningCommand; process: CommandProcess }
  second: { command: RunningCommand; process: CommandProcess }
  program: string
}

/** Many commands use these at once, to no harm. A shell with `-c` is only the way in to a command. */
const SHARED_HELPER =
  /^(tail|head|[ef]?grep|rg|sleep|cat|tee|sed|awk|sort|uniq|cut|tr|wc|jq|xargs|timeout|time|less|esbuild|bwrap|codex-linux-san.*)$/
const SHELL = /^(ba|da|z|k)?sh$/

function isHelper({ name, argv }: CommandProcess): boolean {
  return (
    argv.length === 0 || SHARED_HELPER.test(name) || (SHELL.test(name) && argv.some((word) => /^-[a-z]*c$/.test(word)))
  )
}

/** The commands of one session that started a program which another had been running for `afterMs`, one pair each. */
export function findCopies(commands: readonly RunningCommand[], afterMs: number): Copies[] {
  const oldestFirst = commands.toSorted((one, other) => one.startedAt - other.startedAt)
  const firsts = new Map<string, Copies['first']>()
  const copies: Copies[] = []
  for (const command of oldestFirst) {
    for (const process of command.processes.filter((each) => !isHelper(each))) {
      const key = process.argv.join('\0')
      const first = firsts.get(key) ?? { command, process }
      firsts.set(key, first)
      const isCopy = first.command !== command && process.startedAt - first.process.startedAt >= afterMs
      // The system's name for a program is short and holds no argument, unless the program made it a title.
      const program = process.name.split(' ')[0] ?? ''
      if (isCopy && copies.at(-1)?.second.command !== command)
        copies.push({ first, second: { command, process }, program })
    }
  }
  return copies
}
