// The parts from which rules are built. They match `Outline.words`: lower case, straight quotes, single spaces, "-" for
// any dash, "¶" after each block, and a run of "x" for code, a link or a quotation.

/** Any one of the choices. A string may itself list several, divided by `|`. */
export function anyOf(...choices: string[]): string {
  return `(?:${choices.join('|')})`
}

/** A word that may be left out, with the space after it. Write it directly before the next part. */
export function optional(...choices: string[]): string {
  return `(?:${anyOf(...choices)} )?`
}

/** Up to `count` words of any kind. Write it directly before the next part. */
export function upTo(count: number): string {
  return `(?:[^\\s.!?¶]{1,60} ){0,${count}}?`
}

/** The parts in order, as whole words with a space or a line break between them. */
export function phrase(...parts: string[]): RegExp {
  const source = parts.map((part) => anyOf(part)).join(' ')
  return new RegExp(`\\b${source.replaceAll(' ', '\\s')}(?!\\w)`, 'g')
}

/** The start of a sentence, a line or a list item. Write it directly before the next part. */
export const SENTENCE_START = '(?<![^¶\\n。\\x20]|[^.!?\\u0100-\\uffff]\\x20)'

/** As `SENTENCE_START`, and also after a comma, colon, dash or bracket. */
export const CLAUSE_START = '(?<![^¶\\n。(\\x20-]|[^.!?:;,\\u0100-\\uffff-]\\x20)'

/** The end of a clause. Write it directly after the last part. */
export const CLAUSE_END = '(?=[.!?:;,¶\\n)…]| -| \\(|$)'
