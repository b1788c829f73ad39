import { plainText } from './plain-text.js'

/** An agent's text as one safe line of at most `maxChars` characters. */
export function oneLine(text: string, maxChars = 200): string {
  const line = plainText(text).replace(/\s+/g, ' ').trim()
  const characters = Array.from(line.slice(0, 2 * maxChars + 2))
  return characters.length > maxChars ? `${characters.slice(0, maxChars - 1).join('')}…` : line
}
