import type { Argument } from './argument.js'
import { ADDED_NAMES, fillInNames } from './unwrap.js'

export interface Executed {
  /** The walker's own arguments; the option that runs a command stays, without that command. */
  readonly own: Argument[]
  readonly commands: Argument[][]
}

const FIND_RUNS = /^-(exec|execdir|ok|okdir)$/
const FD_RUNS = /^(-[HIusigFaLpl01q]*[xX]|--exec|--exec-batch)$/
const FD_PLACEHOLDER = /\{(\/{0,2}|\/?\.)\}/

/** Separates the commands that `find -exec` and `fd -x` run from the walker's own arguments. */
export function splitExecuted(program: string, args: readonly Argument[]): Executed {
  const isFind = program === 'find'
  if (!isFind && program !== 'fd') return { own: [...args], commands: [] }
  const own: Argument[] = []
  const commands: Argument[][] = []
  let open: Argument[] | undefined
  for (const word of args) {
    if (!open) {
      own.push(word)
      if ((isFind ? FIND_RUNS : FD_RUNS).test(word.value)) commands.push((open = []))
    } else if (word.value === ';' || (isFind && word.value === '+' && open.at(-1)?.value === '{}')) {
      open = undefined
    } else {
      open.push(word)
      // An expansion could end the command and go on with the walker's own options, so the walker is judged on it too.
      if (word.splits) own.push(word)
    }
  }
  const withNames = (words: Argument[]): Argument[] =>
    isFind || words.some(({ value }) => FD_PLACEHOLDER.test(value))
      ? fillInNames(words, isFind ? '{}' : FD_PLACEHOLDER)
      : [...words, ...ADDED_NAMES]
  return { own, commands: commands.map(withNames) }
}
