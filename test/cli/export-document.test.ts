import fc from 'fast-check'
import markdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import { htmlOf } from '../../src/cli/export/to-html.js'
import { toMarkdown } from '../../src/cli/export/to-markdown.js'
import { buildMarkdown } from '../../src/ui-bridge/client/build-markdown.js'

const BITS = [
  '` ``` ~~~ # ## - + 1. 2) > | = * ** _ __ \\ ! [ ] ( ) & &lt; : --- a b é'.split(' '),
  ['\n', '\n', '\n\n', ' ', ' ', '    ', '\t', '\n| a | b |\n|-|-|\n|', '\n===\n', '[x]: /y'],
  ['<script>', '</details>', '<img src=x>', '<!--', '![x](http://127.0.0.1/x.png)', '[x](javascript:x)'],
  '[x](https://example.com/a)',
].flat()
const texts = fc.array(fc.constantFrom(...BITS), { maxLength: 25, size: 'max' }).map((bits) => bits.join(''))

const reader = markdownIt({ html: true })
const tagsIn = (html: string) => Array.from(html.matchAll(/<\/?([^\s>]*)/g), ([, tag]) => tag)
const HARMLESS = 'p br hr a code pre strong s span ul ol li blockquote table thead tbody tr th td'.split(' ')
/** Emphasis beside punctuation may come out as its marks, which loses nothing. */
const shown = (html: string) =>
  reader.utils.unescapeAll(html.replace(/<[^>]*>/g, '').replaceAll('\\', '&#92;')).replace(/[\s*~]/g, '')

test("in both formats an agent's text opens no tag, heading or picture, and shows the same characters", () => {
  const property = fc.property(texts, (text) => {
    const said = { tag: 'blockquote', children: buildMarkdown(text) }
    const [html, rendered] = [htmlOf(said), reader.render(`${toMarkdown([said])}\n\nEnd`)]
    expect(tagsIn(html + rendered).filter((tag) => !HARMLESS.includes(tag!))).toEqual([])
    expect(html + rendered).not.toMatch(/href="(?!https?:)/)
    expect(rendered).toMatch(/<\/blockquote>\n<p>End<\/p>\n$/)
    expect(shown(rendered)).toBe(`${shown(html)}End`)
  })
  fc.assert(property, { seed: 19, numRuns: 400 })
})
