import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const ROOT = fileURLToPath(new URL('../../', import.meta.url))
/** Smaller files are too short to quote, and larger ones are mostly bundles. */
const [FEWEST_BYTES, MOST_BYTES] = [4000, 100_000]
/** A session works among this many neighbouring files, as in one project. */
const PROJECT_FILES = 150

function readFiles(folder) {
  const paths = readdirSync(join(ROOT, folder), { recursive: true }).filter((path) => /\.(md|ts|js|json)$/.test(path))
  return paths.sort().flatMap((path) => {
    const file = join(ROOT, folder, path)
    const { size } = statSync(file)
    const text = size > FEWEST_BYTES && size < MOST_BYTES && statSync(file).isFile() ? readFileSync(file, 'utf8') : ''
    return text.length > FEWEST_BYTES ? [{ path, text }] : []
  })
}

/** Real code and prose, from the installed packages, with their paths and with hashes. One seed gives one text. */
export function variedText(seed) {
  const files = readFiles('node_modules')
  let state = seed
  const below = (limit) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit)
  const hash = () => Array.from({ length: 5 }, () => (2 ** 32 + below(2 ** 32)).toString(16).slice(1)).join('')
  return {
    hash,
    /** Gives a function that quotes a file of one project. */
    project() {
      const first = below(files.length - PROJECT_FILES)
      return (chars) => {
        const { path, text } = files[first + below(PROJECT_FILES)]
        const from = below(text.length - chars)
        return { path, text: text.slice(from, from + chars) }
      }
    },
    /** Words and names from Bide's own source that no quote has, though they are made of the same syllables. */
    absentWords(count) {
      const quoted = files.map(({ path, text }) => `${path} ${text}`.toLowerCase())
      const own = [...new Set(readFiles('src').flatMap(({ text }) => text.toLowerCase().match(/[a-z]{4,}/g) ?? []))]
      const words = new Set()
      while (words.size < count) {
        const word = own[below(own.length)]
        if (!quoted.some((text) => text.includes(word))) words.add(word)
      }
      return [...words]
    },
  }
}
