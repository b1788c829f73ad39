/** A fenced code block, from the start of its opening line to the end of its closing line. */
interface Fence {
  start: number
  end: number
  /** An unclosed fence runs to the end of the text. */
  closed: boolean
}

// Any indent is allowed, because agents indent fences under list items as they please.
const INDENT = String.raw`[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?`
/** A second run of backticks on the line makes inline code. */
const OPENING_RUN = '(`{3,}(?!`)(?![^\\n]*`)|~{3,}(?!~))'
/** At least as long a run, and nothing else. */
const CLOSING_LINE = '\\1(?:(?<=~)~*|(?<!~)`*)[^\\S\\n]*(?![^\\n])'
/** The second group is the end of a fence that is closed. */
const FENCE = new RegExp(`^${INDENT}${OPENING_RUN}[^]*?(?:\\n${INDENT}${CLOSING_LINE}()|(?![^]))`, 'gm')

/** Finds the code fences of a text with `\n` line ends in one pass, however long it is. Fences that touch are one. */
export function findFences(text: string): Fence[] {
  const fences: Fence[] = []
  if (!text.includes('```') && !text.includes('~~~')) return fences
  for (let match; (match = FENCE.exec(text));) {
    const last = fences.at(-1)
    const end = FENCE.lastIndex
    // One that ends the text stays apart, since it may hold the question.
    if (end < text.length && last?.end === match.index - 1) last.end = end
    else fences.push({ start: match.index, end, closed: match[2] !== undefined })
  }
  return fences
}

export type BlockKind = 'paragraph' | 'heading' | 'item' | 'quote' | 'table' | 'code'

/** One line of a reply, without its Markdown prefix. */
export interface Line {
  kind: BlockKind
  text: string
}

/** Stands for a code block. */
const CODE = '\uFFFC'
const LINE_PREFIX = /^(?:[-*+•] |\d{1,3}[.)] |#{1,6} |\[[ x]\] |> ?){1,4}/i
const LETTERED = /^[*_]{0,2}[([]?[a-f][)\]]/i
const PLAIN_FENCE = /^[`~]+(?:text|txt|markdown|md)?\n/i
const ANNOUNCES_OUTPUT = /\b(?:shows?|prints?|reads|says|asks|outputs?|prompts?|looks? like|example)\b[^\n]*\n+$/i
const QUESTION_IN_WORDS = /\n[*_]*(\p{L}[\p{L}\p{N} ,.'*_-]*\p{L}[*_]*\?)[*_]*(?: [([][\w/]+[)\]])?\n+[`~]+$/u
/** A blank line, a rule, or a directive to the Codex app such as `::git-push{…}`. */
const NOT_TEXT = /^(?:[-*_=─` ]*|::[a-z-]+\{.*\})$/

/**
 * Tells the kind of each line by its start, since a Markdown parser costs more than all the rest of a verdict. It would
 * also add the line after a quote to the quote, and that line is often the question.
 */
export function readLines(text: string): Line[] {
  const lines: Line[] = []
  for (const source of text.split('\n')) {
    if (!source) continue
    const prefix = LINE_PREFIX.exec(source)?.[0] ?? ''
    const line = source.slice(prefix.length)
    if (!NOT_TEXT.test(line)) lines.push({ kind: kindOf(prefix, line), text: line })
  }
  return lines
}

function kindOf(prefix: string, line: string): BlockKind {
  if (line === CODE) return 'code'
  if (prefix.includes('>')) return 'quote'
  if (prefix.startsWith('#')) return 'heading'
  if (prefix || LETTERED.test(line)) return 'item'
  return line.startsWith('|') ? 'table' : 'paragraph'
}

/** Leaves a mark for each code block. An unclosed one stays: it may be a slip, with a question after it. */
export function withoutCode(text: string): { prose: string; unclosedAt?: number } {
  let prose = ''
  let from = 0
  const fences = findFences(text)
  for (const { start, end, closed } of fences) {
    if (!closed) return { prose: prose + text.slice(from), unclosedAt: prose.length + start - from }
    prose += `${text.slice(from, start)}\n${CODE}\n`
    from = end
    if (end === fences.at(-1)?.end) prose += closingQuestion(text, start, end)
  }
  return { prose: prose + text.slice(from) }
}

/** Agents put a whole proposal in a plain fence, down to its "Proceed?". Code, and output that is announced, ask nothing. */
function closingQuestion(text: string, fenceStart: number, fenceEnd: number): string {
  const part = (from: number, to: number): string =>
    text
      .slice(from, to)
      .replace(/[^\S\n]+/g, ' ')
      .replace(/ ?\n ?/g, '\n')
  const leadIn = part(Math.max(0, fenceStart - 100), fenceStart)
  if (!PLAIN_FENCE.test(part(fenceStart, fenceStart + 20)) || ANNOUNCES_OUTPUT.test(leadIn)) return ''
  return QUESTION_IN_WORDS.exec(part(Math.max(fenceStart, fenceEnd - 200), fenceEnd).trimEnd())?.[1] ?? ''
}
