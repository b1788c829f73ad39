import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'

/**
 * Yields a file as it is, and for a folder every `.jsonl` file below it, in order of name. Links inside a folder are not
 * followed, so a cycle cannot trap it. A path that cannot be read is reported, and the rest goes on.
 */
export async function* findTranscripts(
  path: string,
  onUnreadable: (path: string, error: unknown) => void,
): AsyncGenerator<string> {
  try {
    if (!(await stat(path)).isDirectory()) return yield path
    const entries = await readdir(path, { withFileTypes: true })
    for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.isDirectory()) yield* findTranscripts(join(path, entry.name), onUnreadable)
      else if (entry.isFile() && entry.name.endsWith('.jsonl')) yield join(path, entry.name)
    }
  } catch (error) {
    onUnreadable(path, error)
  }
}
