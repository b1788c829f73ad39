import { plainText } from './terminal-text.js'

/** Text that stays text in one line of Markdown. */
export function markdownLine(text: string): string {
  return plainText(text)
    .replace(/\s+/g, ' ')
    .replace(/[!-,:-@[-`{-~]/g, '\\$&')
}

/** The fence has more backticks than any run in the text, which therefore cannot close it. */
export function markdownBlock(text: string, language: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3))
  return `${fence}${language}\n${text}\n${fence}`
}
