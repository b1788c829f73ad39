import { readFileSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { isAbsolute } from 'node:path'
import type * as Diff from 'diff'
import { z } from 'zod'

// Every agent's edits become one kind of unified diff. No line that will be written is ever left out.

/** Past this many changed lines, finding the smallest diff would hold up every session, so all lines show as replaced. */
const MAX_COMPARED_LINES = 1000
/** What a deletion loses may be a whole data file. */
const MAX_REMOVED_CHARS = 100_000
const MAX_FILE_BYTES = 2 ** 20

/** `before` is null for a new file, and `after` for one that is deleted. */
export function fileDiff(path: string, before: string | null, after: string | null): string {
  // Loaded at the first edit, not at every start, and the translators that call this cannot await.
  const { structuredPatch }: typeof Diff = createRequire(import.meta.url)('diff')
  const options = { context: 3, maxEditLength: MAX_COMPARED_LINES }
  const hunks = structuredPatch('', '', before ?? '', after ?? '', '', '', options)?.hunks
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`
  const lines = hunks?.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ])
  const whole = lines ?? ['@@ the whole file @@', ...marked('-', before ?? ''), ...marked('+', after ?? '')]
  return patchDiff(before === null ? null : path, after === null ? null : path, whole)
}

/** Puts the names of a file on the lines of its hunks. */
export function patchDiff(from: string | null, to: string | null, lines: string[]): string {
  const named = (path: string | null): string => (path?.includes('\n') ? JSON.stringify(path) : (path ?? '/dev/null'))
  let removedChars = 0
  const kept = lines.filter((line) => !line.startsWith('-') || (removedChars += line.length) <= MAX_REMOVED_CHARS)
  return [
    `--- ${named(from)}`,
    `+++ ${named(to)}`,
    // Elsewhere a CRLF reads as a plain line end, and then a change of line ends would look like none.
    ...(kept.length > 0 ? kept : ['@@ no line changes @@']).map((line) => line.replace(/^([+-].*)\r$/s, '$1\\u{d}')),
    ...(kept.length < lines.length ? [`\\ ${lines.length - kept.length} more lines are removed`] : []),
  ].join('\n')
}

function marked(sign: string, text: string): string[] {
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n')
  return lines.map((line) => sign + line)
}

/** The names that the agents' tools for editing and writing give their inputs. */
const NAMES = {
  path: ['file_path', 'filePath', 'path'],
  old: ['old_string', 'oldString', 'old_str'],
  text: ['new_string', 'newString', 'new_str', 'content', 'file_text'],
  everywhere: ['replace_all', 'replaceAll'],
}
const editSchema = z.object({
  path: z.string(),
  /** Without it, `text` is the whole file. */
  old: z.string().optional(),
  text: z.string(),
  everywhere: z.boolean().optional(),
})

type Edit = z.infer<typeof editSchema>

export const isPartOfEdit = (name: string): boolean => Object.values(NAMES).flat().includes(name)

export function editIn(input: unknown): Edit | undefined {
  const given: Record<string, unknown> = Object(input)
  const found = Object.entries(NAMES).map(([part, names]) => [part, given[names.find((name) => name in given) ?? '']])
  return editSchema.safeParse(Object.fromEntries(found)).data
}

/** Given the file as it was, or null if there was none, the diff has line numbers and context. */
export function editDiff({ path, old, text, everywhere }: Edit, before?: string | null): string {
  if (before === null && !old) return fileDiff(path, null, text)
  if (old === undefined) {
    return before === undefined
      ? patchDiff(path, path, ['@@ the whole file @@', ...marked('+', text)])
      : fileDiff(path, before, text)
  }
  // Claude Code takes the line's end away with a text that it deletes.
  const gone = text === '' && !old.endsWith('\n') && before?.includes(`${old}\n`) ? `${old}\n` : old
  const parts = old && before ? before.split(gone) : []
  const isFound = parts.length === 2 || (everywhere && parts.length > 2)
  if (before && isFound && parts.length * text.length <= MAX_FILE_BYTES) return fileDiff(path, before, parts.join(text))
  const place = everywhere ? '@@ everywhere in the file @@' : '@@ part of the file @@'
  return patchDiff(path, path, [place, ...marked('-', old), ...marked('+', text)])
}

/** A file as it is now. Null if there is none, and undefined if it is no small plain file. */
export function fileBefore(path: string): string | null | undefined {
  if (!isAbsolute(path)) return undefined
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats) return null
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path, 'utf8') : undefined
  } catch {
    return undefined
  }
}
