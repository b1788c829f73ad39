import { stripVTControlCharacters } from 'node:util'

/** An agent's text with no escape sequence, and no character that controls or reorders others. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '')
}
