import { spellOut } from '../../detect/unseen-characters.js'

export interface DiffLine {
  /** `words` are what a request says before its diff, and `place` names a file or a hunk. */
  kind: 'words' | 'place' | 'added' | 'removed' | 'same'
  /** With its sign, and with whatever cannot be seen spelt out. */
  text: string
}

const FILE = /^--- .*\n\+\+\+ .*\n@@ /m

/**
 * The edit of a request, of its row or inbox item, or of a tool's row, to be drawn in place of its text. Every line of
 * that text is there. It is empty for anything but an edit.
 */
export function diffOf(subject: { text: string } | { diff?: string }): DiffLine[] {
  const text = 'text' in subject ? subject.text : (subject.diff ?? '')
  if (!FILE.test(text)) return []
  const lines = spellOut(text).split('\n')
  const opensFile = (at: number): boolean =>
    ['--- ', '+++ ', '@@ '].every((start, nth) => lines[at + nth]?.startsWith(start))
  const first = lines.findIndex((_, at) => opensFile(at))
  const kindOf = (line: string, at: number): DiffLine['kind'] => {
    if (at < first) return 'words'
    if (opensFile(at) || opensFile(at - 1) || /^[@\\]/.test(line)) return 'place'
    return line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : 'same'
  }
  return first < 0 ? [] : lines.map((line, at) => ({ kind: kindOf(line, at), text: line }))
}
