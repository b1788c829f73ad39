import MarkdownIt from 'markdown-it'

/** A fenced code block, from the start of its opening line to the end of its closing line. */
interface Fence {
  start: number
  end: number
  /** An unclosed fence runs to the end of the text. */
  closed: boolean
}

// Any indent is allowed, because agents indent fences under list items as they please.
const FENCE_LINE = /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}|~{3,})([^\n]*)/gm

/** Finds the code fences of a text with `\n` line ends in one pass, however long it is. */
export function findFences(text: string): Fence[] {
  const fences: Fence[] = []
  if (!text.includes('```') && !text.includes('~~~')) return fences
  let open: { start: number; run: string } | undefined
  for (const { 0: line, 1: run = '', 2: rest = '', index } of text.matchAll(FENCE_LINE)) {
    if (!open) {
      const isInlineCode = run.startsWith('`') && rest.includes('`')
      if (!isInlineCode) open = { start: index, run }
    } else if (run.startsWith(open.run) && rest.trim() === '') {
      fences.push({ start: open.start, end: index + line.length, closed: true })
      open = undefined
    }
  }
  if (open) fences.push({ start: open.start, end: text.length, closed: false })
  return fences
}

export type BlockKind = 'paragraph' | 'heading' | 'item' | 'quote' | 'table' | 'code'

export interface Block {
  kind: BlockKind
  text: string
}

// A parser spends far more on a line of nested lists than on a line of prose. So only the end of a reply, where its
// structure decides the verdict, is parsed. What comes before is still read for requests, as one paragraph.
const MAX_PARSED_CHARS = 12_000
const MAX_PARSED_LINES = 80
const MAX_NESTING = 8

/** Stands for a code block, so that the parser sees where one was without reading it again. */
const CODE = '\uFFFC'
const QUOTED_LINE = /^ ?>.*/gm
const LINE_PREFIX = /^(?:[-*+•] |\d{1,3}[.)] |#{1,6} |\[[ x]\] |> ?){1,4}/gim
const PLAIN_FENCE = /^[`~]+(?:text|txt|markdown|md)?\n/i
const ANNOUNCES_OUTPUT = /\b(?:shows?|prints?|reads|says|asks|outputs?|prompts?|looks? like|example)\b[^\n]*\n+$/i
const QUESTION_IN_WORDS = /\n[*_]*(\p{L}[\p{L}\p{N} ,.'*_-]*\p{L}[*_]*\?)[*_]*(?: [([][\w/]+[)\]])?\n+[`~]+$/u
/** A blank line, a rule, or a directive to the Codex app such as `::git-push{…}`. */
const NOT_TEXT = /^(?:[-*_=─ ]*|::[a-z-]+\{.*\})$/
const HAS_STRUCTURE = /\n|^[-*+#>\d\uFFFC]/

// Indented code and underlined headings are left out: spacing and dashes must not change a verdict.
const parser = new MarkdownIt('zero', { maxNesting: MAX_NESTING }).enable(['blockquote', 'heading', 'list'])

/** Splits a text with `\n` line ends and single spaces into its Markdown blocks. */
export function readBlocks(text: string): Block[] {
  const prose = withoutCode(text)
  if (!HAS_STRUCTURE.test(prose)) return [{ kind: 'paragraph', text: prose }]
  const cut = parsedFrom(prose)
  const earlier = prose.slice(0, cut).replace(QUOTED_LINE, '').replace(LINE_PREFIX, '').trim()
  const blocks = parse(prose.slice(cut))
  return earlier ? [{ kind: 'paragraph', text: earlier }, ...blocks] : blocks
}

/** An unclosed fence stays: it may be a slip, with a question after it. */
function withoutCode(text: string): string {
  let prose = ''
  let from = 0
  for (const { start, end, closed } of findFences(text)) {
    if (!closed) break
    prose += `${text.slice(from, start)}\n${CODE}\n`
    from = end
    if (end === text.length) prose += closingQuestion(text, start)
  }
  return prose + text.slice(from)
}

/** Agents put a whole proposal in a plain fence, down to its "Proceed?". Code, and output that is announced, ask nothing. */
function closingQuestion(text: string, fenceStart: number): string {
  const leadIn = text.slice(Math.max(0, fenceStart - 100), fenceStart)
  if (!PLAIN_FENCE.test(text.slice(fenceStart, fenceStart + 20)) || ANNOUNCES_OUTPUT.test(leadIn)) return ''
  return QUESTION_IN_WORDS.exec(text.slice(-200))?.[1] ?? ''
}

function parsedFrom(text: string): number {
  let cut = text.length
  for (let lines = 0; lines < MAX_PARSED_LINES && cut > 0 && text.length - cut < MAX_PARSED_CHARS; lines++) {
    cut = Math.max(0, text.lastIndexOf('\n', cut - 1))
  }
  return cut
}

function parse(text: string): Block[] {
  const lines = text.split('\n')
  const tokens: ReturnType<typeof parser.parse> = []
  parser.block.parse(text, parser, {}, tokens)

  // Lines are taken from the source, not the tokens, so that text nested too deep for the parser is not lost.
  const kinds = new Map<number, BlockKind>()
  const starts = new Set<number>()
  for (const { type, map } of tokens) {
    if (!map) continue
    starts.add(map[0])
    if (type === 'list_item_open') kinds.set(map[0], 'item')
    if (type === 'heading_open') kinds.set(map[0], 'heading')
  }

  const blocks: Block[] = []
  let open: Block | undefined
  for (const [at, source] of lines.entries()) {
    const line = source.replace(LINE_PREFIX, '')
    const kind = kindOfLine(source) ?? kinds.get(at) ?? 'paragraph'
    if (NOT_TEXT.test(line)) open = undefined
    else if (open?.kind === kind && !starts.has(at)) open.text += `\n${line}`
    else blocks.push((open = { kind, text: line }))
  }
  return blocks
}

/** A quote is only what is marked as one. Markdown would add the next line to it, and that is often the question. */
function kindOfLine(line: string): BlockKind | undefined {
  if (line === CODE) return 'code'
  if (line.startsWith('|')) return 'table'
  if (/^(?:•|[*_]{0,2}[([]?[a-f][)\]]) /i.test(line)) return 'item'
  return /^(?:[-*+] |\d{1,3}[.)] )?>/.test(line) ? 'quote' : undefined
}
