import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { jsonLines } from '../support/run-bide.js'

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))
const judge = (args: string[], input = '') =>
  spawnSync(process.execPath, [MAIN, 'judge', ...args], { input, encoding: 'utf8' })

test('one command gets its three answers, and the shape', () => {
  expect(judge(['--cwd', '/', 'find . -name core']).stdout).toBe(
    'search     yes\nrunaway    yes (wide-root)\nread-only  yes\n',
  )
})

test('a file with a BOM, CRLF, a blank line and a bad line loses only that line', () => {
  const input = '\ufeff{"id":"a","command":"rg x","cwd":"/usr"}\r\n\r\nnull\r\n{"id":2,"command":"ls > out"}'
  const { status, stdout, stderr } = judge(['--json', '-'], input)
  expect(jsonLines(stdout)).toEqual([
    { id: 'a', search: true, runaway: true, readOnly: true, shapes: ['wide-root'] },
    { id: 2, search: true, runaway: false, readOnly: false, shapes: [] },
  ])
  expect(stderr).toContain('Line 3 is not JSON')
  expect(status).toBe(2)
})
