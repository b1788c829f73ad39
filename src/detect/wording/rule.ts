import { sentenceAt, type Outline, type Span } from '../text/outline.js'

/** One way to say something. The tables beside this file are lists of these. */
export interface Rule {
  id: string
  pattern: RegExp
  /**
   * Where in the reply it counts, if not in the closing paragraphs: `anywhere`; at the `edges`, which adds the opening;
   * in the `last` two sentences; or only in a `brief` reply.
   */
  where?: 'anywhere' | 'edges' | 'last' | 'brief'
  /** A match does not count if its sentence also has this. */
  unless?: RegExp
}

export interface Match<R extends Rule = Rule> extends Span {
  rule: R
}

/** Bounds the work on a text that repeats an excused phrase. The next match counts, which errs towards the user. */
const MAX_EXCUSED_MATCHES = 20

const MAX_BRIEF_CHARS = 320

/** The first rule of a table that matches, with the span from its match to the end of the sentence. */
export function firstMatch<R extends Rule>(rules: readonly R[], text: Outline): Match<R> | undefined {
  const { length } = text.words
  const starts = {
    anywhere: 0,
    edges: text.closingStart,
    last: text.lastStart,
    brief: length > MAX_BRIEF_CHARS ? length : 0,
  }
  for (const rule of rules) {
    const start = rule.where ? starts[rule.where] : text.closingStart
    const span =
      search(rule, text, start, length) ??
      (rule.where === 'edges' && start > 0 ? search(rule, text, 0, text.openingEnd) : undefined)
    if (span) return { rule, ...span }
  }
  return undefined
}

/** Whether `words` has the phrase. Phrases are global patterns, on which `test` would keep a position between calls. */
export function has(words: string, pattern: RegExp): boolean {
  return words.search(pattern) >= 0
}

function search({ pattern, unless }: Rule, text: Outline, from: number, to: number): Span | undefined {
  const words = to < text.words.length ? text.words.slice(0, to + 1) : text.words
  pattern.lastIndex = from
  for (let excused = 0, match; (match = pattern.exec(words)); excused++) {
    const { start, end } = sentenceAt(text, match.index)
    const isExcused = unless && excused < MAX_EXCUSED_MATCHES && has(text.words.slice(start, end), unless)
    if (!isExcused) return { start: match.index, end: Math.max(end, match.index + match[0].length) }
  }
  return undefined
}
