import { parse, type Statement } from 'unbash'

export interface ShellLine {
  /** As the shell is given it, with its here-document. */
  text: string
  /** The words of each command in it. */
  commands: string[][]
}

/** Splits a script into its statements. */
export function readShell(script: string): ShellLine[] {
  const { commands: statements, errors } = parse(script)
  if (errors?.length) throw new Error(`${errors[0]?.message} in: ${script}`)
  return statements.map(({ pos, command }, index) => ({
    text: script.slice(pos, statements[index + 1]?.pos).trim(),
    commands: wordsOf(command),
  }))
}

function wordsOf(node: Statement['command']): string[][] {
  if (node.type === 'Pipeline' || node.type === 'AndOr') return node.commands.flatMap(wordsOf)
  if (node.type !== 'Command') throw new Error(`An example has a ${node.type}, which nothing checks.`)
  const words = node.name ? [node.name, ...node.args] : []
  return [words.map((word) => (word.type === 'Word' ? word.value : word.text))]
}
