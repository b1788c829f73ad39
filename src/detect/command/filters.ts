import type { Argument } from './argument.js'
import { type OptionSyntax, type ParsedOptions, usesOption } from './parse-options.js'

const TOKEN = /[ \t\r]+|\\\n|#[^\n]*|"(\\.|[^"\\\n])*"|[\w.]+|\|\||&&|\+\+|--|[^"]/sy
const REGEX = /\/(\\.|\[\^?\]?(\[:\w+:\]|\\.|[^\]\n\\])*\]|[^/\\\n[])*\//y
const BLANK = /^([ \t\r#]|\\\n)/
const ENDS_A_VALUE = /^([\w."\])]|\+\+|--|\/.)/
const KEYWORD = /^(print|printf|return|case|do|else|in)$/
const CONTINUES_ON_NEXT_LINE = /^(,|&&|\|\||[?:(])$/
/** `@` loads code or calls a function by name in gawk. */
const RUNS_SOMETHING = ['system', '|', '@']

/** True only if the whole program is understood, and holds no `system`, no pipe and no `>` in a print. */
function awkProgramOnlyReads(program: string): boolean {
  let previous = ''
  let isInPrint = false
  /** For each open bracket, whether it holds a condition: after that one a slash starts a pattern. */
  const brackets: boolean[] = []
  let expectsValue = true
  for (let at = 0; at < program.length;) {
    const pattern: RegExp = program[at] === '/' && expectsValue ? REGEX : TOKEN
    pattern.lastIndex = at
    const token = pattern.exec(program)?.[0]
    if (token === undefined || RUNS_SOMETHING.includes(token) || (token === '>' && isInPrint)) return false
    at += token.length
    if (BLANK.test(token) || (token === '\n' && CONTINUES_ON_NEXT_LINE.test(previous))) continue
    // A number can run into a name, as in `1system("…")`.
    if (/^[\d.].*(system|printf?)$/.test(token)) return false
    if (token === 'print' || token === 'printf') isInPrint = true
    if (token === ';' || token === '}' || token === '\n') isInPrint = false
    if (token === '(') brackets.push(/^(if|while|for)$/.test(previous))
    const closesCondition = token === ')' && brackets.pop() === true
    expectsValue = closesCondition || KEYWORD.test(token) || !ENDS_A_VALUE.test(token)
    previous = token
  }
  return true
}

const SEPARATORS = /[\s;]*/y
const LINE_ADDRESS = /\s*(\$|[+~]?\d+(~\d+)?)/y
const ADDRESS_FLAGS = /[IM]*/y
const RANGE_COMMA = /\s*,/y
const NEGATION = /[\s!]*/y
const BRACKET_EXPRESSION = /\[\^?\]?(\[:\w+:\]|[^\]\n])*\]/y
const SUBSTITUTE_FLAGS = /[gpiImM\d]*[ \t]*(?=[;}\n#]|$)/y
/** Every command that neither writes nor runs anything, but `s` and `y`. Text and file names run to the line's end. */
const HARMLESS_COMMAND = /[{}=dDgGhHnNpPxzF]|[lqQ][ \t]*\d*|[:btT][ \t]*[\w.-]*|[#rR][^\n]*|[aic](\\\n|[^\n])*/y

class Cursor {
  at = 0
  constructor(readonly text: string) {}

  take(pattern: RegExp): boolean {
    pattern.lastIndex = this.at
    if (!pattern.test(this.text)) return false
    this.at = pattern.lastIndex
    return true
  }

  next(): string {
    return this.text.charAt(this.at++)
  }

  /** Moves past the next unescaped delimiter; false if there is none. */
  closeAt(delimiter: string, isPattern: boolean): boolean {
    while (this.at < this.text.length) {
      if (isPattern && this.take(BRACKET_EXPRESSION)) continue
      const character = this.next()
      if (character === delimiter) return true
      if (character === '\\') this.at++
    }
    return false
  }
}

function skipAddress(cursor: Cursor): boolean {
  if (cursor.take(LINE_ADDRESS)) return true
  const delimiter = cursor.take(/\s*\//y) ? '/' : cursor.take(/\s*\\/y) ? cursor.next() : undefined
  return delimiter === undefined || (cursor.closeAt(delimiter, true) && cursor.take(ADDRESS_FLAGS))
}

function skipCommand(cursor: Cursor): boolean {
  if (cursor.take(HARMLESS_COMMAND)) return true
  const command = cursor.next()
  const delimiter = cursor.next()
  if ((command !== 's' && command !== 'y') || !/^[^[\]\\\n]$/.test(delimiter)) return false
  return cursor.closeAt(delimiter, command === 's') && cursor.closeAt(delimiter, false) && cursor.take(SUBSTITUTE_FLAGS)
}

/** True only if the whole script is understood, and holds no `w`, `W` or `e` as a command or a flag. */
function sedScriptOnlyReads(script: string): boolean {
  const cursor = new Cursor(script)
  while (cursor.take(SEPARATORS) && cursor.at < script.length) {
    if (!skipAddress(cursor) || (cursor.take(RANGE_COMMA) && !skipAddress(cursor))) return false
    cursor.take(NEGATION)
    if (!skipCommand(cursor)) return false
  }
  return true
}

/** A program that reshapes text. One with no `mayWrite` has no way to write at all. */
export interface Filter extends OptionSyntax {
  readonly mayWrite?: (parsed: ParsedOptions) => boolean
}

const HARMLESS_SED_OPTION =
  /^(-[nEersuzl]|--(quiet|silent|expression|regexp-extended|separate|unbuffered|null-data|line-length|posix|sandbox))$/
const HARMLESS_AWK_OPTION = /^(-[Fv]|--(field-separator|assign))$/

const isKnown = ({ literal, manyNames }: Argument): boolean => literal && !manyNames

function sedMayWrite(parsed: ParsedOptions): boolean {
  const expressions = parsed.valuesOf('-e', '--expression')
  const scripts = expressions.length > 0 ? expressions : parsed.operands.slice(0, 1)
  return (
    !parsed.options.every(({ name }) => HARMLESS_SED_OPTION.test(name)) ||
    !scripts.every(isKnown) ||
    !sedScriptOnlyReads(scripts.map(({ value }) => value).join('\n'))
  )
}

function awkMayWrite({ options, operands: [program] }: ParsedOptions): boolean {
  const hasOnlyHarmlessOptions = options.every(({ name }) => HARMLESS_AWK_OPTION.test(name))
  return !(hasOnlyHarmlessOptions && program && isKnown(program) && awkProgramOnlyReads(program.value))
}

export const FILTERS = new Map<string, Filter>(
  Object.entries({
    head: { short: 'nc', long: 'lines bytes' },
    tail: { short: 'ncs', long: 'lines bytes pid sleep-interval' },
    wc: {},
    cut: { short: 'bcdf', long: 'bytes characters delimiter fields' },
    tr: { stopsAtOperand: true },
    cat: {},
    jq: {},
    sort: {
      short: 'kotST',
      long: 'key field-separator buffer-size parallel',
      mayWrite: (parsed) => usesOption(parsed, ['-o', '-T', '--output', '--compress-program', '--temporary-directory']),
    },
    uniq: {
      short: 'fsw',
      long: 'skip-fields skip-chars check-chars',
      mayWrite: ({ operands }) => operands.length > 1 || operands.some(({ splits, manyNames }) => splits || manyNames),
    },
    tee: { mayWrite: ({ operands }) => operands.some(({ value }) => value !== '/dev/null') },
    sed: { short: 'efl', attached: 'i', long: 'expression file line-length', mayWrite: sedMayWrite },
    awk: { short: 'Fvfi', long: 'field-separator assign file', stopsAtOperand: true, mayWrite: awkMayWrite },
  } satisfies Record<string, Filter>),
)
