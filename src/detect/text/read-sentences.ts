import { readLines, withoutCode, type BlockKind } from './read-blocks.js'

/** A sentence, with everything removed that must not change a verdict. */
export interface Sentence {
  /** As written, without Markdown. */
  shown: string
  /** In lower case, with straight quotes, "-" for any dash, and "x" for code, a link, a file name or a quotation. */
  words: string
  block: BlockKind
  /** The `closing` is the last paragraphs, with the lists and tables that follow them. The `opening` is the first. */
  place: 'opening' | 'body' | 'closing'
  /** It follows a code fence that is never closed, so it can ask, but is no wait. */
  mayBeCode: boolean
}

const MIN_CLOSING_CHARS = 160
const MAX_CLOSING_CHARS = 1200
const MAX_OPENING_CHARS = 300
// Of a longer reply only the end is read whole, and before that the lines that have a sign of a request.
const MAX_READ_CHARS = 12_000
const MAX_READ_SENTENCES = 240
const MAX_EARLIER_SIGNS = 40
const REACH_OF_A_SIGN = 150

const INLINE_CODE = /`[^`\n]{1,300}`/
const LINK = /https?:\/\/[!-~]{0,300}[\w/=]/
const DOUBLE_QUOTED = /"(?<![\w"]")[^"\n]{1,300}"|「[^「」]{1,300}」/
const SINGLE_QUOTED = /'(?<![^\s(]')(?:[^'\n]|\b'\b){1,300}'(?!\w)/
const NOT_OWN_WORDS = new RegExp([INLINE_CODE, LINK, DOUBLE_QUOTED, SINGLE_QUOTED].map((r) => r.source).join('|'), 'g')
/** A mark inside a name or number, or after an abbreviation, ends no sentence. */
const INNER_MARK =
  /[.?](?=[a-z\d=/])(?!waiting |i'll )|\.(?<=\b(?:e.g|i.e|vs|etc|approx)\.)(?= )|\?\?(?= [^ ])(?<= ..)/g
const SENTENCE = /[^.!?。！]+[.!?。！]*[)）]?/g
/** Fills the place of what was blanked, so that the words keep their offsets until the line is split. */
const BLANK = '\uE000'
const BLANKS = /\uE000+/g
const HAS_A_WORD = /[a-z\d\u00c0-\u1fff\u3040-\ud7ff\uE000\uFFFC]/

export interface Prose {
  sentences: Sentence[]
  /** The reply is so long that a part with a sign of a request went unread. */
  skipsASign: boolean
}

/** Splits the prose of a reply into sentences. `sign` is a global pattern for what must be read however far up it is. */
export function readSentences(text: string, sign: RegExp): Prose {
  const { prose, unclosedAt = prose.length } = withoutCode(text)
  const cut = startOfTheEnd(prose)
  const { lines, skipsASign } = linesWithSign(prose.slice(0, cut), sign)
  const sentences = [
    ...split(`${lines}${prose.slice(cut, Math.max(cut, unclosedAt))}`, false),
    ...split(prose.slice(Math.max(cut, unclosedAt)), true),
  ]
  markPlaces(sentences)
  return { sentences, skipsASign }
}

function startOfTheEnd(prose: string): number {
  if (prose.length <= 2 * MAX_READ_SENTENCES) return 0
  const from = Math.max(0, prose.length - MAX_READ_CHARS)
  const breaks = [...prose.slice(from).matchAll(/[\n。]\s*|[.!?]\s+/g)]
  const cut = breaks.at(-MAX_READ_SENTENCES) ?? (from > 0 ? breaks[0] : undefined)
  const at = cut ? from + cut.index + cut[0].length : from
  return prose.length - at > REACH_OF_A_SIGN ? at : Math.max(from, at - 2 * REACH_OF_A_SIGN)
}

function linesWithSign(earlier: string, sign: RegExp): { lines: string; skipsASign: boolean } {
  let lines = ''
  sign.lastIndex = 0
  for (let count = 0, match; (match = sign.exec(earlier)); count++) {
    if (count === MAX_EARLIER_SIGNS) return { lines, skipsASign: true }
    const before = earlier.slice(Math.max(0, match.index - REACH_OF_A_SIGN), match.index)
    const [after = ''] = earlier.slice(match.index, match.index + REACH_OF_A_SIGN).split('\n', 1)
    lines += `${before.slice(before.lastIndexOf('\n') + 1)}${after}\n`
    sign.lastIndex = match.index + Math.max(1, after.length)
  }
  return { lines, skipsASign: false }
}

function split(text: string, mayBeCode: boolean): Sentence[] {
  const sentences: Sentence[] = []
  for (const { kind: block, text: source } of text ? readLines(evenOut(text)) : []) {
    const line = source.replace(/\*+|\b_+|(?<!_)_+\b|<\/?(?:b|i|em|strong)>/gi, '')
    const own = block === 'quote' || block === 'code' ? blank(line) : ownWords(line)
    const pattern = block === 'table' ? /.+/g : SENTENCE
    // `matchAll` would copy the pattern for each line.
    for (let match; (match = pattern.exec(own));) {
      const { 0: words, index } = match
      const shown = line.slice(index, index + words.length).trim()
      const last = sentences.at(-1)
      if (HAS_A_WORD.test(words) || !last)
        sentences.push({ shown, words: words.replace(BLANKS, 'x').trim(), block, place: 'body', mayBeCode })
      else if (last.shown.length < MAX_OPENING_CHARS) last.shown += ` ${shown}`
    }
  }
  return sentences
}

function evenOut(text: string): string {
  return text
    .replace(/[\u00AD\u200B-\u200F\u202A-\u202E\u2060-\u2069\uFEFF]|\uFE0F/g, '')
    .replace(/[‘’‚‛ʼ]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/[？؟]/g, '?')
    .replace(/[-\u2010-\u2015\u2212]{2,}|[\u2010-\u2015\u2212]/g, '-')
    .replace(/[^\S\n]{2,}|[^\S\n ]/g, ' ')
    .replace(/ \n ?|\n /g, '\n')
}

function ownWords(text: string): string {
  // "İ" is the one letter whose lower case is longer.
  const lower = text.replaceAll('İ', 'i').toLowerCase()
  return lower.replace(NOT_OWN_WORDS, blank).replace(INNER_MARK, (mark) => '·'.repeat(mark.length))
}

function blank(text: string): string {
  return BLANK.repeat(text.length)
}

function markPlaces(sentences: Sentence[]): void {
  let chars = 0
  for (const sentence of sentences) {
    if (sentence.block === 'heading') continue
    if (sentence.block !== 'paragraph' || chars > MAX_OPENING_CHARS) break
    sentence.place = 'opening'
    chars += sentence.words.length
  }
  let inParagraphs = 0
  let inAll = 0
  for (const sentence of sentences.toReversed()) {
    if (inParagraphs >= MIN_CLOSING_CHARS || inAll >= MAX_CLOSING_CHARS) break
    sentence.place = 'closing'
    inAll += sentence.words.length
    if (sentence.block === 'paragraph') inParagraphs += sentence.words.length
  }
}
