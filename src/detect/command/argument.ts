import type { Word, WordPart } from 'unbash'

/** The absolute path with no `.`, `..` or doubled slash; undefined for a relative path from an unknown folder. */
export function resolvePath(cwd: string | undefined, path: string): string | undefined {
  const absolute = (text: string): string => text.replaceAll('\\', '/').replace(/^([a-z]):(?=\/|$)/i, '/$1')
  const target = absolute(path)
  if (!target.startsWith('/') && cwd === undefined) return undefined
  const whole = target.startsWith('/') ? target : `${absolute(cwd ?? '')}/${target}`
  if (!whole.startsWith('/')) return undefined
  const segments: string[] = []
  for (const segment of whole.split('/')) {
    if (segment === '..') segments.pop()
    else if (segment !== '' && segment !== '.') segments.push(segment)
  }
  return `/${segments.join('/')}`
}

/** Stands for the user's home in a path, so that `~/..` resolves without knowing who runs the command. */
export const HOME_FOLDER = '/home/~'

/** A word of a command, as far as it can be known without running the shell. */
export interface Argument {
  /** The word without its quotes. An expansion stands as it was typed. */
  readonly value: string
  /** The start of `value` that no expansion can change: all of it for a literal word. */
  readonly knownStart: string
  readonly literal: boolean
  /** An unquoted expansion: any number of words, of any content. */
  readonly splits: boolean
  /** A glob, or the names that `xargs` or `find` fill in: any number of file names. */
  readonly manyNames: boolean
}

/** More alternatives than anyone types; past it a brace expansion counts as unknown. */
const MAX_BRACE_WORDS = 64
const HOME_VARIABLE = /^\$(HOME|\{HOME\})$/
const WORKING_FOLDER = /^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)$/
const NUMERIC_VARIABLE = /^\$[?#$!]$/
const PLAIN_ALTERNATIVES = /^\{[^{}\\'"$`]*,[^{}\\'"$`]*\}$/

export function literalArgument(value: string): Argument {
  return { value, knownStart: value, literal: true, splits: false, manyNames: false }
}

function unknown(value: string, splits: boolean): Argument {
  return { value, knownStart: '', literal: false, splits, manyNames: false }
}

function join(left: Argument, right: Argument): Argument {
  return {
    value: left.value + right.value,
    knownStart: left.literal ? left.value + right.knownStart : left.knownStart,
    literal: left.literal && right.literal,
    splits: left.splits || right.splits,
    manyNames: left.manyNames || right.manyNames,
  }
}

function expansion(text: string, quoted: boolean): Argument {
  if (HOME_VARIABLE.test(text)) return { ...unknown(HOME_FOLDER, false), knownStart: HOME_FOLDER }
  if (NUMERIC_VARIABLE.test(text)) return { ...unknown(text, false), knownStart: '0' }
  return unknown(WORKING_FOLDER.test(text) ? '.' : text, !quoted || /^\$(@|\{.*@)/s.test(text))
}

function readPart(part: WordPart, quoted: boolean): Argument[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [literalArgument(part.value)]
    case 'Glob':
      return [part.kind === 'bracket' && /[$`]/.test(part.text) ? unknown(part.text, true) : glob(part.text)]
    case 'DoubleQuoted':
    case 'LocaleString':
      return readParts(part.parts, true)
    case 'BraceExpansion':
      if (PLAIN_ALTERNATIVES.test(part.text)) return part.text.slice(1, -1).split(',').map(alternative)
      return [/^\{\d+\.\.\d+\}$/.test(part.text) ? glob(part.text) : unknown(part.text, true)]
    case 'ProcessSubstitution':
      return [{ ...unknown('/dev/fd/63', false), knownStart: '/dev/fd/' }]
    case 'ExtendedGlob':
      return [unknown(part.text, true)]
    default:
      return [expansion(part.text, quoted)]
  }
}

const glob = (text: string): Argument => ({ ...literalArgument(text), manyNames: true })
const alternative = (text: string): Argument => (/[*?[]/.test(text) ? glob(text) : literalArgument(text))

function readParts(parts: readonly WordPart[], quoted: boolean): Argument[] {
  let words = [literalArgument('')]
  for (const part of parts) {
    const endings = readPart(part, quoted)
    if (words.length * endings.length > MAX_BRACE_WORDS) return [unknown(part.text, true)]
    words = words.flatMap((word) => endings.map((ending) => join(word, ending)))
  }
  return words
}

function expandTilde(argument: Argument): Argument {
  const expand = (text: string): string => text.replace(/^~[\w.-]*(?=\/|$)/, HOME_FOLDER)
  return { ...argument, value: expand(argument.value), knownStart: expand(argument.knownStart) }
}

/** The arguments that a word becomes: more than one for `{a,b}`. */
export function readWord(word: Word): Argument[] {
  const words = word.parts ? readParts(word.parts, false) : [literalArgument(word.value)]
  return word.text.startsWith('~') ? words.map(expandTilde) : words
}
