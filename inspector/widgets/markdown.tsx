import markdownIt, { type Token } from 'markdown-it'
import { type ComponentChild, h, type VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { counted } from './phrases.js'

/** Laying out more than this at once would stall a scroll. */
const MAX_RENDERED_CHARS = 20_000
const SAFE_LINK = /^(?:https?:\/\/|mailto:)/i
const PLAIN_TAGS = new Set('p ul li blockquote table thead tbody tr th td strong s'.split(' '))

const parser = markdownIt({ html: false, linkify: true, breaks: true })
// Each of these would take characters out of a path or a command.
parser.disable(['escape', 'entity', 'reference'])
// Otherwise a file name such as main.py is taken for a site.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false })

/** An agent's text. It is built from tokens and never from HTML, so nothing in it can run or load. */
export function Markdown({ text }: { text: string }): VNode {
  const [isWhole, setWhole] = useState(false)
  // The end is what is kept, because that is where a question stands.
  const cutAt = Math.max(0, text.length - MAX_RENDERED_CHARS)
  const body = useMemo(() => build(parser.parse(text.slice(cutAt), {})), [text])
  return (
    <div class="markdown">
      {cutAt > 0 && !isWhole && (
        <button type="button" onClick={() => setWhole(true)}>
          Show the {counted(cutAt, 'character')} before this
        </button>
      )}
      {isWhole ? <pre tabIndex={0}>{text}</pre> : body}
    </div>
  )
}

function build(tokens: Token[]): ComponentChild[] {
  const open: ComponentChild[][] = [[]]
  const openers: Token[] = []
  for (const token of tokens) {
    if (token.nesting === 1) {
      openers.push(token)
      open.push([])
    } else {
      const opener = token.nesting === -1 ? openers.pop() : undefined
      const made = opener ? wrap(opener, open.pop() ?? [], open.at(-1)?.at(-1)) : leaf(token)
      open.at(-1)?.push(made)
    }
  }
  return open.flat()
}

/** Only `**` around words is surely emphasis. Any other `*` or `_` may belong to a glob or a name, such as `__init__.py`. */
function isEmphasis({ markup }: Token, children: ComponentChild[], before: ComponentChild): boolean {
  const first = children.find((child) => child !== '')
  const startsAWord = typeof first !== 'string' || !/^[./*]/.test(first)
  return markup === '**' && startsAWord && !(typeof before === 'string' && /[\w/.]$/.test(before))
}

function wrap(token: Token, children: ComponentChild[], before: ComponentChild): ComponentChild {
  if ((token.tag === 'em' || token.tag === 'strong') && !isEmphasis(token, children, before))
    return [token.markup, children, token.markup]
  if (token.hidden) return children
  if (token.type === 'heading_open') return <p class="heading">{children}</p>
  if (token.tag === 'a') return link(String(token.attrGet('href')), children)
  if (token.tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>
  return PLAIN_TAGS.has(token.tag) ? h(token.tag, null, children) : children
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return build(token.children ?? [])
    case 'code_inline':
      return <code>{token.content}</code>
    case 'fence':
    case 'code_block':
      return <pre tabIndex={0}>{token.content}</pre>
    case 'softbreak':
    case 'hardbreak':
      return <br />
    case 'hr':
      return <hr />
    case 'image':
      return <span class="faint">[image not loaded: {token.content || token.attrGet('src')}]</span>
    default:
      return token.content
  }
}

function link(href: string, children: ComponentChild[]): ComponentChild {
  if (!SAFE_LINK.test(href)) return <span title={href}>{children}</span>
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  )
}
