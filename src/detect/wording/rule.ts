import { sentenceAt, type Outline, type Span } from '../text/outline.js'
import type { WaitCategory } from '../turn-reading.js'

/** One way to say something. The tables beside this file are lists of these. */
export interface Rule {
  id: string
  pattern: RegExp
  /**
   * Where in the reply it counts, if not in the closing paragraphs: `anywhere`; at the `edges`, which adds the opening;
   * in the `body`, which is the last page or so; in the `last` two sentences; or only in a `brief` reply.
   */
  where?: 'anywhere' | 'edges' | 'body' | 'last' | 'brief'
  /** A match does not count if its sentence also has this. */
  unless?: RegExp
  /** As `unless`, for its own clause only: "was" excuses nothing in "That was lint; the tests are running". */
  unlessInClause?: RegExp
}

export interface WaitRule extends Rule {
  category: WaitCategory
}

export interface Match<R extends Rule = Rule> extends Span {
  rule: R
}

/** Bounds the work on a text that repeats an excused phrase. The next match counts, which errs towards the user. */
const MAX_EXCUSED_MATCHES = 20

const MAX_BRIEF_CHARS = 320
const MAX_BODY_CHARS = 3000

const CLAUSE_BREAK = /[;()\n]|\s-\s|,\s(?:but|and|so)\s/

/** The first rule of a table that matches, with the span from its match to the end of the sentence. */
export function firstMatch<R extends Rule>(rules: readonly R[], text: Outline): Match<R> | undefined {
  const { length } = text.words
  const starts = {
    anywhere: 0,
    edges: text.closingStart,
    body: Math.max(0, length - MAX_BODY_CHARS),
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
  return words.search(compiled(pattern)) >= 0
}

const LONG_TEXT = ' '.repeat(1000)
const used = new WeakSet<RegExp>()

/**
 * V8 first compiles a pattern to bytecode, which for these takes six times as long as the machine code that follows. It
 * skips that for a pattern whose first text is long.
 */
function compiled(pattern: RegExp): RegExp {
  if (!used.has(pattern)) LONG_TEXT.search(pattern)
  used.add(pattern)
  return pattern
}

function search(rule: Rule, text: Outline, from: number, to: number): Span | undefined {
  if (from >= to) return undefined
  const pattern = compiled(rule.pattern)
  const words = to < text.words.length ? text.words.slice(0, to + 1) : text.words
  pattern.lastIndex = from
  for (let excused = 0, match; (match = pattern.exec(words)); excused++) {
    const { start, end } = sentenceAt(text, match.index)
    if (excused === MAX_EXCUSED_MATCHES || !isExcused(rule, text.words.slice(start, end), match.index - start)) {
      return { start: match.index, end: Math.max(end, match.index + match[0].length) }
    }
  }
  return undefined
}

function isExcused({ unless, unlessInClause }: Rule, sentence: string, at: number): boolean {
  if (unless && has(sentence, unless)) return true
  if (!unlessInClause) return false
  const before = sentence.slice(0, at).split(CLAUSE_BREAK).at(-1) ?? ''
  const [after = ''] = sentence.slice(at).split(CLAUSE_BREAK)
  return has(before + after, unlessInClause)
}
