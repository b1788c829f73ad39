import { parse } from 'unbash'
import type { AllowRule, Asked } from '../../detect/allow-rule.js'
import { MAX_COMMAND_CHARACTERS, readCommandLine } from '../../detect/command/read-command-line.js'

/** Even in quotes these can mean more than themselves: in an array's index, in zsh or fish, or on a screen. */
const NEVER_PLAIN = /[$`\\]|(?!\t)[\p{C}\p{Zl}\p{Zp}]/u
/** A word in which no shell expands anything. Zsh does at a first `=`, and all at a `~` that begins a word or a path. */
const PLAIN_WORD = /^(?!=)(?:[\p{L}\p{N}_@%+=:,./-]|(?<=[\p{L}\p{N}])~|'[^']*'|"[^"]*")+$/u

/** The words of a command that is one program with literal arguments, and nothing else. */
function plainWords(text: string): string[] | undefined {
  // This also shows that the parser can take it.
  if (text.length > MAX_COMMAND_CHARACTERS || NEVER_PLAIN.test(text) || !readCommandLine(text)) return undefined
  const command = parse(text).commands[0]?.command
  if (command?.type !== 'Command' || !command.name) return undefined
  const words = [command.name, ...command.args.filter((word) => word.type === 'Word')]
  // Whatever else there is, such as an assignment, a redirect or a second command, stands between or around these.
  const gaps = [...words, { pos: text.length }].map(({ pos }, at) => text.slice(words[at - 1]?.end ?? 0, pos))
  const isPlain = gaps.every((gap) => /^[ \t]*$/.test(gap)) && words.every((word) => PLAIN_WORD.test(word.text))
  return isPlain ? words.map(({ value }) => value) : undefined
}

/** Seen through wrappers, `sh -c` and `find -exec`. */
const programsOf = (text: string): string =>
  JSON.stringify(readCommandLine(text)?.invocations.map(({ program }) => program))

/** Reads a request once, and gives the test of whether a rule allows it. */
export function matcherOf(asked: Asked): (rule: Pick<AllowRule, 'kind' | 'text'>) => boolean {
  if ('tool' in asked) return ({ kind, text }) => kind === 'tool' && text === asked.tool
  const { command } = asked
  const words = plainWords(command)
  return ({ kind, text }) => {
    if (kind === 'tool') return false
    if (!words) return kind === 'command' && text === command
    const allowed = plainWords(text)
    if (!allowed?.every((word, at) => word === words[at])) return false
    // The words that follow a prefix may be arguments, but never another program to run.
    return kind === 'command' ? allowed.length === words.length : programsOf(text) === programsOf(command)
  }
}
