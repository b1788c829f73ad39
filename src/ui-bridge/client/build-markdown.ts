import markdownIt, { type Token } from 'markdown-it'

/** A text, or an element of the few kinds below. No attribute holds anything that could run or load. */
export type Piece = string | { tag: string; attributes?: Record<string, string | number>; children: Piece[] }

const SAFE_LINK = /^(?:https?:\/\/|mailto:)/i
const PLAIN_TAGS = new Set('p ul li blockquote table thead tbody tr th td strong s'.split(' '))

const parser = markdownIt({ html: false, linkify: true, breaks: true })
// Each of these would take characters out of a path or a command.
parser.disable(['escape', 'entity', 'reference'])
// Otherwise a file name such as main.py is taken for a site.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false })

/** An agent's text. It is built from tokens and never from HTML, so nothing in it can run or load. */
export function buildMarkdown(text: string): Piece[] {
  return build(parser.parse(text, {}))
}

function build(tokens: Token[]): Piece[] {
  const open: Piece[][] = [[]]
  const openers: Token[] = []
  for (const token of tokens) {
    if (token.nesting === 1) {
      openers.push(token)
      open.push([])
    } else {
      const opener = token.nesting === -1 ? openers.pop() : undefined
      const made = opener ? wrap(opener, open.pop() ?? [], open.at(-1)?.at(-1)) : leaf(token)
      for (const piece of made) open.at(-1)?.push(piece)
    }
  }
  return open.flat()
}

/** Only `**` around words is surely emphasis. Any other `*` or `_` may belong to a glob or a name, such as `__init__.py`. */
function isEmphasis({ markup }: Token, children: Piece[], before: Piece | undefined): boolean {
  const first = children.find((child) => child !== '')
  const startsAWord = typeof first !== 'string' || !/^[./*]/.test(first)
  return markup === '**' && startsAWord && !(typeof before === 'string' && /[\w/.]$/.test(before))
}

function wrap(token: Token, children: Piece[], before: Piece | undefined): Piece[] {
  const { tag } = token
  if ((tag === 'em' || tag === 'strong') && !isEmphasis(token, children, before))
    return [token.markup, ...children, token.markup]
  if (token.hidden) return children
  if (token.type === 'heading_open') return [{ tag: 'p', attributes: { class: 'heading' }, children }]
  if (tag === 'a') return [link(String(token.attrGet('href')), children)]
  if (tag === 'ol') return [{ tag, attributes: { start: Number(token.attrGet('start') ?? 1) }, children }]
  return PLAIN_TAGS.has(tag) ? [{ tag, children }] : children
}

function leaf(token: Token): Piece[] {
  switch (token.type) {
    case 'inline':
      return build(token.children ?? [])
    case 'code_inline':
      return [{ tag: 'code', children: [token.content] }]
    case 'fence':
    case 'code_block':
      return [{ tag: 'pre', attributes: { tabIndex: 0 }, children: [token.content] }]
    case 'softbreak':
    case 'hardbreak':
      return [{ tag: 'br', children: [] }]
    case 'hr':
      return [{ tag: 'hr', children: [] }]
    case 'image': {
      const name = token.content || token.attrGet('src')
      return [{ tag: 'span', attributes: { class: 'faint' }, children: [`[image not loaded: ${name}]`] }]
    }
    default:
      return [token.content]
  }
}

function link(href: string, children: Piece[]): Piece {
  if (!SAFE_LINK.test(href)) return { tag: 'span', attributes: { title: href }, children }
  return { tag: 'a', attributes: { href, title: href, target: '_blank', rel: 'noopener noreferrer' }, children }
}
