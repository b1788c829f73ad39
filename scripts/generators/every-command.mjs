import { buildProgram } from '../../dist/cli-modules/program.js'
import { registry } from '../../dist/cli-modules/registry.js'

/** The real command line, as `bide` itself and then each command and subcommand with its path and registry entry. */
export async function everyCommand() {
  const walk = (command, path) => [
    { command, path: path.join(' '), entry: registry[path[1]] },
    ...command.commands.flatMap((child) => walk(child, [...path, child.name()])),
  ]
  return walk(await buildProgram([], () => true), ['bide'])
}

export function argumentTerm(argument) {
  const name = `${argument.name()}${argument.variadic ? '...' : ''}`
  return argument.required ? `<${name}>` : `[${name}]`
}
