import type { Piece } from '../../ui-bridge/client/build-markdown.js'
import { htmlOf } from './to-html.js'
import { markdownBlock } from '../text/markdown-text.js'

type Element = Exclude<Piece, string>

const INLINE = new Set('a br code s span strong time'.split(' '))
/** An underscore inside a word starts nothing. */
const MARKUP = /[\\`*<>[\]~|$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|!$/gu
const STARTS_A_BLOCK = /^(\d+(?=[.)](?:\s|$))|(?=[#=+:-]))/gm

const textOf = (piece: Piece): string => (typeof piece === 'string' ? piece : piece.children.map(textOf).join(''))
const elementsIn = ({ children }: Element): Element[] => children.filter((child) => typeof child !== 'string')

function inline(piece: Piece): string {
  if (typeof piece === 'string') return piece.replace(MARKUP, '\\$&')
  const inner = piece.children.map(inline).join('')
  switch (piece.tag) {
    case 'br':
      return '\n'
    case 'strong':
      return `**${inner}**`
    case 's':
      return `~~${inner}~~`
    case 'a':
      return `[${inner}](<${piece.attributes?.['href']}>)`
    case 'code': {
      const text = textOf(piece)
      // A reader may take a table's cells apart before it looks for code, so a bar stands outside it.
      return text.includes('|') || text.includes('`') ? `<code>${inner}</code>` : `\`${text}\``
    }
    default:
      return inner
  }
}

/** Keeps each line's break and indent, and lets none begin a heading, a list or a table. */
function paragraph(pieces: Piece[]): string {
  return pieces
    .map(inline)
    .join('')
    .trimEnd()
    .replace(STARTS_A_BLOCK, '$1\\')
    .replace(/^[ \t]+/gm, (spaces) => '&nbsp;'.repeat(spaces.length))
    .replace(/(?<=.)\n(?=.)/g, '  \n')
}

function table(element: Element): string {
  const rows = elementsIn(element)
    .flatMap(elementsIn)
    .map((row) => row.children.map(inline))
  const [head = [], ...body] = rows
  return [head, head.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

function block(element: Element): string {
  const { tag, attributes = {}, children } = element
  switch (tag) {
    case 'h1':
    case 'h2':
      return `${tag === 'h1' ? '#' : '##'} ${children.map(inline).join('').replaceAll('#', '\\#')}`
    case 'p':
      if (attributes['class'] === 'heading') return paragraph([{ tag: 'strong', children }])
      return paragraph(children)
    case 'pre':
      return markdownBlock(textOf(element).replace(/\n$/, ''), `${attributes['class'] ?? ''}`)
    case 'hr':
      return '***'
    case 'blockquote':
      return toMarkdown(children)
        .replace(/^(?=.)/gm, ' ')
        .replace(/^/gm, '>')
    case 'ul':
    case 'ol':
      return elementsIn(element)
        .map((item, index) => {
          const marker = tag === 'ul' ? '- ' : `${Number(attributes['start']) + index}. `
          return marker + toMarkdown(item.children).replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`)
        })
        .join('\n')
    case 'table':
      return table(element)
    case 'details': {
      const [summary = '', ...body] = children
      return `<details${'open' in attributes ? ' open' : ''}>${htmlOf(summary)}\n\n${toMarkdown(body)}\n\n</details>`
    }
    default:
      return toMarkdown(children)
  }
}

/** Written anew from its parts, so that no text can open a tag, load a picture, or pass for another speaker. */
export function toMarkdown(pieces: Piece[]): string {
  const parts: (Element | Piece[])[] = []
  for (const piece of pieces) {
    const last = parts.at(-1)
    if (typeof piece !== 'string' && !INLINE.has(piece.tag)) parts.push(piece)
    else if (Array.isArray(last)) last.push(piece)
    else parts.push([piece])
  }
  return parts.map((part) => (Array.isArray(part) ? paragraph(part) : block(part))).join('\n\n')
}
