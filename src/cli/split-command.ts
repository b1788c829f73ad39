import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { parse } from 'unbash'
import { usageError } from './cli.js'

/** Splits `--command` into words as a shell would. No shell runs it, so only quotes and a leading `~/` mean anything. */
export function splitCommand(text: string): string[] {
  const { commands, errors } = parse(text)
  const [only] = commands
  const node = commands.length === 1 && !only?.background && !errors?.length ? only?.command : undefined
  if (node?.type !== 'Command' || !node.name || node.prefix.length > 0 || node.redirects.length > 0) {
    throw usageError(`--command must be one program and its arguments; for more, write --command "sh -c '…'".`)
  }
  const [program = '', ...args] = [node.name, ...node.args].map((word) => {
    const value = word.type === 'Word' ? word.value : word.text
    return word.text.startsWith('~/') ? homedir() + value.slice(1) : value
  })
  // The session may run in another folder than the one where this was typed.
  return [program.includes('/') ? resolve(program) : program, ...args]
}
