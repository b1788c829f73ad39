/** A fenced code block, from the start of its opening line to the end of its closing line. */
export interface Fence {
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
