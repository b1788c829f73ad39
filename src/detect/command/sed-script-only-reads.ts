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
export function sedScriptOnlyReads(script: string): boolean {
  const cursor = new Cursor(script)
  while (cursor.take(SEPARATORS) && cursor.at < script.length) {
    if (!skipAddress(cursor) || (cursor.take(RANGE_COMMA) && !skipAddress(cursor))) return false
    cursor.take(NEGATION)
    if (!skipCommand(cursor)) return false
  }
  return true
}
