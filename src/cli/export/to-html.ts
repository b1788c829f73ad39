import type { Piece } from '../../ui-bridge/client/build-markdown.js'
import { oneLine } from '../text/terminal-text.js'

const STYLE = `
:root { color-scheme: light dark; --faint: light-dark(#59636e, #a0a8b2); --line: light-dark(#d1d9e0, #3d444d); --tint: light-dark(#f4f6f8, #1e2228) }
body { max-width: 48rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.5em }
h2 { margin: 1.3em 0 0.2em; font-size: 0.95em }
p, ul, ol, pre, table, blockquote { margin: 0.4em 0 }
time, summary, .remark, .faint { color: var(--faint); font-size: 0.9em; font-weight: 400 }
pre, code { font: 0.87em/1.45 ui-monospace, monospace; background: var(--tint); border-radius: 4px }
pre { padding: 0.5em 0.7em; tab-size: 4 }
pre, .plain, .remark { white-space: pre-wrap }
details { margin: 0.4em 0 }
details > :not(summary) { margin-left: 1em }
blockquote { padding-left: 0.8em; border-left: 3px solid var(--line) }
.user > .said { border-color: #2f81f7 }
.card { margin: 0.6em 0; padding: 0.3em 0.8em; border: 1px solid var(--line); border-radius: 6px; background: var(--tint) }
.added { color: light-dark(#116329, #6bc788) }
.removed { color: light-dark(#a40e26, #f5928a) }
.heading { font-weight: 700 }
summary { cursor: pointer }
table { border-collapse: collapse }
th, td { padding: 0.2em 0.6em; border: 1px solid var(--line); text-align: left }
@page { margin: 18mm; @bottom-right { content: counter(page) " of " counter(pages); font: 8pt system-ui, sans-serif } }
@media print {
  :root { color-scheme: light; print-color-adjust: exact }
  body { max-width: none; margin: 0; padding: 0; font-size: 10pt }
  h2, .heading, [open] > summary { break-after: avoid }
  tr, summary, .card { break-inside: avoid }
}`

const escape = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)

export function htmlOf(piece: Piece): string {
  if (typeof piece === 'string') return escape(piece)
  const { tag, attributes = {}, children } = piece
  const pairs = Object.entries(attributes).map(([name, value]) => ` ${name}="${escape(String(value))}"`)
  const end = tag === 'br' || tag === 'hr' ? '' : `</${tag}>`
  return `<${tag}${pairs.join('')}>${children.map(htmlOf).join('')}${end}`
}

/** One file that runs nothing and loads nothing. */
export function toHtml(title: string, pieces: Piece[]): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escape(oneLine(title))}</title>
<style>${STYLE}
</style>
<main>
${pieces.map(htmlOf).join('\n')}
</main>
</html>`
}
