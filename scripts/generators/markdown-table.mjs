/** A `<word>` outside a code span would be taken for a tag, and a bar anywhere for the end of the cell. */
const cell = (text) => text.replace(/`[^`]*`|</g, (found) => (found === '<' ? '&lt;' : found)).replaceAll('|', '\\|')

export function markdownTable(heading, rows) {
  return [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.map(cell).join(' | ')} |`).join('\n')
}
