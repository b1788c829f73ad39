import { readBlocks, type BlockKind } from './read-blocks.js'

export interface Span {
  start: number
  end: number
}

/** A reply with everything removed that must not change its verdict. */
export interface Outline {
  /** The words as written, without Markdown. Each block ends in `¶`. */
  shown: string
  /** `shown` in lower case, with code, links and quotations blanked. Both have the same length and offsets. */
  words: string
  blocks: (Span & { kind: BlockKind })[]
  /** Where the first paragraph ends. */
  openingEnd: number
  /** Where the closing paragraphs begin. The lists, tables and code that follow them belong to them. */
  closingStart: number
  /** Where the last two sentences of the last block begin. */
  lastStart: number
  /** Where a code fence opens that is never closed. What follows can ask, but cannot hold. */
  unclosedAt: number
}

const MAX_OPENING_CHARS = 300
const MIN_CLOSING_CHARS = 200
const MAX_CLOSING_CHARS = 1500
/** A sentence is read no further than this from a match. */
const MAX_SENTENCE_REACH = 300

const INLINE_CODE = /`[^`\n¶]{1,300}`/
const LINK = /https?:\/\/[^\s¶]{0,300}[^\s¶.,;:!?)]/
const DOUBLE_QUOTED = /"(?<![\w"]")[^"¶\n]{1,300}"/
const SINGLE_QUOTED = /'(?<![^\s(¶]')(?:[^'¶\n]|\b'\b){1,300}'(?!\w)/
const NOT_OWN_WORDS = new RegExp([INLINE_CODE, LINK, DOUBLE_QUOTED, SINGLE_QUOTED].map((r) => r.source).join('|'), 'g')
/** A mark inside a name or number, or after an abbreviation, ends no sentence. */
const INNER_MARK =
  /[.?](?=[a-z\d=/])(?!waiting |i'll )|\.(?<=\b(?:e.g|i.e|vs|etc|approx)\.)(?= )|\?\?(?= [^ ])(?<= ..)/g
const SENTENCE_END = '.!?¶。'

/** Prepares the prose of a reply for the rules. */
export function outline(prose: string): Outline {
  let shown = ''
  let words = ''
  const blocks = readBlocks(evenOut(prose)).map(({ kind, text }) => {
    const plain = withoutEmphasis(text)
    const start = shown.length
    shown += `${plain}¶`
    words += `${kind === 'quote' || kind === 'code' ? blank(plain) : ownWords(plain)}¶`
    return { kind, start, end: start + plain.length }
  })
  const fence = /(?:^|[¶\n])(?:```[^`\n¶]*(?:[\n¶])|~~~)/.exec(shown)
  return {
    shown,
    words,
    blocks,
    openingEnd: Math.min(blocks.find(({ kind }) => kind !== 'heading')?.end ?? 0, MAX_OPENING_CHARS),
    closingStart: Math.max(closingStart(blocks), shown.length - MAX_CLOSING_CHARS),
    lastStart: lastStart(words, blocks.at(-1)),
    unclosedAt: fence?.index ?? shown.length,
  }
}

/** The sentence that holds the character at `at`, with its closing mark. */
export function sentenceAt({ words }: Pick<Outline, 'words'>, at: number): Span {
  let start = at
  let end = at
  while (start > 0 && at - start < MAX_SENTENCE_REACH && !SENTENCE_END.includes(words.charAt(start - 1))) start--
  while (end < words.length && end - at < MAX_SENTENCE_REACH && !SENTENCE_END.includes(words.charAt(end))) end++
  while (start < at && words.charAt(start) <= ' ') start++
  return { start, end: words.charAt(end) === '¶' ? end : end + 1 }
}

function evenOut(text: string): string {
  return text
    .replace(/[\p{Cf}¶]|\uFE0F/gu, '')
    .replace(/[‘’‚‛ʼ]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/[？؟]/g, '?')
    .replace(/[-\u2010-\u2015\u2212]{2,}|[\u2010-\u2015\u2212]/g, '-')
    .replace(/[^\S\n]{2,}|[^\S\n ]/g, ' ')
    .replace(/ \n ?|\n /g, '\n')
}

function withoutEmphasis(text: string): string {
  return text.replace(/\*+|\b_+|(?<!_)_+\b|<\/?(?:b|i|em|strong)>/gi, '').trim()
}

function ownWords(text: string): string {
  // "İ" is the one letter whose lower case is longer.
  const lower = text.replaceAll('İ', 'i').toLowerCase()
  return lower.replace(NOT_OWN_WORDS, blank).replace(INNER_MARK, (mark) => '·'.repeat(mark.length))
}

function blank(text: string): string {
  return 'x'.repeat(text.length)
}

function closingStart(blocks: Outline['blocks']): number {
  let chars = 0
  for (const { kind, start, end } of blocks.toReversed()) {
    if (kind === 'paragraph') chars += end - start
    if (chars >= MIN_CLOSING_CHARS) return start
  }
  return 0
}

function lastStart(words: string, block: Span | undefined): number {
  if (!block) return 0
  const last = sentenceAt({ words }, Math.max(0, block.end - 1))
  return Math.max(block.start, sentenceAt({ words }, Math.max(0, last.start - 2)).start)
}
