import { firstWords, type ABOUT } from '../parts/words.js'

/** About what one line of the inbox holds. */
const LINE_CHARS = 100
const SEARCHED_CHARS = 2000

/** One line for an item or a card: of a long question the question itself, and of a permission the command as it is. */
export function previewOf(about: keyof typeof ABOUT, text: string): string {
  if (about === 'permission') return text.slice(0, 3 * LINE_CHARS)
  if (about !== 'question' || text.length <= LINE_CHARS) return firstWords(text)
  const sentences = text.slice(-SEARCHED_CHARS).split(/(?<=[.!?])\s+|\n+/)
  return firstWords(sentences.findLast((sentence) => /\?\W*$/.test(sentence)) ?? text)
}
