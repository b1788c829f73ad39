import { readdirSync, readFileSync } from 'node:fs'
import MarkdownIt from 'markdown-it'

export interface Example {
  /** The page and the line. */
  place: string
  page: string
  heading: string
  language: string
  code: string
}

export interface ManualPage {
  page: string
  examples: Example[]
  /** The code spans in its prose and tables. */
  spans: string[]
  /** The targets of its links and images. */
  links: string[]
  anchors: string[]
}

/** The README and every page under docs/. */
export function readManual(): ManualPage[] {
  const pages = readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))
  return ['README.md', ...pages].map(readPage)
}

function readPage(page: string): ManualPage {
  const found: ManualPage = { page, examples: [], spans: [], links: [], anchors: [] }
  const tokens = new MarkdownIt({ html: true }).parse(readFileSync(page, 'utf8'), {})
  let heading = ''
  for (const [index, { type, info, content, map, children }] of tokens.entries()) {
    if (tokens[index - 1]?.type === 'heading_open') {
      heading = (children ?? []).map((child) => child.content).join('')
      found.anchors.push(anchorOf(heading))
    }
    if (type === 'fence' || type === 'code_block') {
      found.examples.push({ place: `${page}:${(map?.[0] ?? 0) + 1}`, page, heading, language: info, code: content })
    }
    for (const child of children ?? []) {
      if (child.type === 'code_inline') found.spans.push(child.content)
      const target = child.attrGet('href') ?? child.attrGet('src')
      if (target !== null) found.links.push(String(target))
    }
  }
  return found
}

/** As GitHub makes it. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, '')
    .replaceAll(' ', '-')
}

// The diagrams of docs/charts.md are generated, and have their own test.
export const examples = readManual().flatMap(({ page, examples: all }) => (page === 'docs/charts.md' ? [] : all))
export const written = (...languages: string[]): Example[] =>
  examples.filter(({ language }) => languages.includes(language))
export const scriptOf = ({ language, code }: Example): string =>
  language === 'console' ? [...code.matchAll(/^\$ (.*)/gm)].map(([, line]) => line).join('\n') : code
