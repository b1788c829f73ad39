import { basename } from 'node:path'
import { isServiceCommand } from '../detect/command/is-service-command.js'
import { shellWord } from '../detect/command/shell-word.js'
import { programOf, runsShellText } from './program-kinds.js'
import type { CommandProcess } from './running-commands.js'

const INTERPRETER = /^(node(js)?|bun|python[\d.]*|ruby|php|(ba|da|z)?sh)$/
/** These only pass on what another stage of their pipeline writes. */
const FILTER = /^(tee|cat|[ef]?grep|sed|[gm]?awk|cut|tr|ts|head|tail)$/

/** A script shows as its interpreter's argument, as in `node …/bin/vite.js`, and npm rewrites its arguments as one title. */
function namesAService(argv: readonly string[]): boolean {
  const words = argv.filter(Boolean).length === 1 ? (argv[0] ?? '').split(' ') : argv
  const scriptAt = INTERPRETER.test(programOf(words)) ? words.findIndex((word, at) => at > 0 && word[0] !== '-') : -1
  // A project's own `serve.js` may be anything, so only what a package has installed is known by its name.
  const isInstalled = /(^|\/)(node_modules|bin)\//.test(words[scriptAt] ?? '')
  const script = basename(words[scriptAt] ?? '').replace(/\.[cm]?js$/, '')
  const readings = [words, ...(isInstalled ? [[script, ...words.slice(scriptAt + 1)]] : [])]
  return readings.some((reading) => isServiceCommand(reading.map(shellWord).join(' ')))
}

/**
 * Whether all that a command's processes do is to watch or to serve. A wrapper, such as npm, make or a shell, is what
 * its children are, so a build that follows a log on the side is still a job.
 */
export function runsOnlyServices(processes: readonly CommandProcess[]): boolean {
  const childrenOf = (parent: CommandProcess): CommandProcess[] =>
    processes.filter(({ parentPid }) => parentPid === parent.pid)
  const allServe = (siblings: readonly CommandProcess[]): boolean =>
    siblings.some(serves) && siblings.every((one) => FILTER.test(programOf(one.argv)) || serves(one))
  const verdicts = new Map<CommandProcess, boolean>()
  function serves(process: CommandProcess): boolean {
    const { argv } = process
    const verdict =
      verdicts.get(process) ??
      (!/^g?timeout$/.test(programOf(argv)) &&
        ((!runsShellText(argv) && namesAService(argv)) || allServe(childrenOf(process))))
    verdicts.set(process, verdict)
    return verdict
  }
  return allServe(processes.filter(({ parentPid }) => !processes.some(({ pid }) => pid === parentPid)))
}
