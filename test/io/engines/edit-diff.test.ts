import { applyPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatRequest, paintDiff } from '../../../src/cli/text/session-text.js'
import { createPaint } from '../../../src/cli/text/terminal-text.js'
import { describeRequest } from '../../../src/io/engines/claude/describe-request.js'
import { editDiff, fileDiff } from '../../../src/io/engines/edit-diff.js'
import { diffOf } from '../../../src/ui-bridge/client/diff-of.js'

const linesOf = (diff: string, sort: string) =>
  diffOf({ diff }).flatMap(({ kind, text }) => (kind === sort ? text : []))
const numbered = (word: string, count: number) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('')

test('a diff, applied to the old file, gives the new one', () => {
  const file = fc.array(fc.constantFrom('a', 'b', '', '-- x', '++ y', '@@ z', '\t')).map((lines) => lines.join('\n'))
  const holds = fc.property(file, file, (before, after) => {
    fc.pre(before !== after)
    expect(applyPatch(before, `${fileDiff('f', before, after)}\n`)).toBe(after)
  })
  fc.assert(holds, { seed: 19 })
})

test('a large rewrite shows every line that is written, and counts the removed ones that it leaves out', () => {
  const diff = fileDiff('f', numbered('old', 20_000), numbered('new', 20_000))
  expect(linesOf(diff, 'added')).toHaveLength(20_000)
  expect(diff.split('\n').at(-1)).toBe(`\\ ${20_000 - linesOf(diff, 'removed').length} more lines are removed`)
})

test('escapes, a change of line ends and a line feed in a name are spelt out', () => {
  const diff = fileDiff('a\n+b', 'x\n', 'x\r\n\x1b]0;hid\x07\u202e\n')
  expect(linesOf(diff, 'added')).toEqual(['+x\\u{d}', '+\\u{1b}]0;hid\\u{7}\\u{202e}'])
  expect(linesOf(diff, 'place').slice(0, 2)).toEqual(['--- "a\\n+b"', '+++ "a\\n+b"'])
})

test('an edit shows each place that it changes, or says that it does not know them', () => {
  const edit = { path: 'f', old: 'a', text: '$&', everywhere: true }
  expect(linesOf(editDiff(edit, 'a1\nb\na2\n'), 'added')).toEqual(['+$&1', '+$&2'])
  expect(editDiff(edit)).toBe('--- f\n+++ f\n@@ everywhere in the file @@\n-a\n+$&')
})

test('a terminal gets a long edit whole, once and in colour, and a command as it is', () => {
  const input = { file_path: '/no/such/file', content: numbered('line', 1000) }
  const text = formatRequest(describeRequest('r', { subtype: 'can_use_tool', tool_name: 'Write', input })!)
  const paint = createPaint({ isTTY: true }, {})
  expect(text.match(/line 999/g)).toHaveLength(1)
  expect(paintDiff(text, paint)).toContain('\x1b[32m+line 999\x1b[39m')
  expect(paintDiff('ls \\\n-l', paint)).toBe('ls \\\n-l')
})
