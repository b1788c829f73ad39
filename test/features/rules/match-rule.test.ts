import { spawnSync } from 'node:child_process'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { matcherOf } from '../../../src/features/rules/match-rule.js'
import { tempFolder } from '../../support/scripted-rig.js'

const allows = (kind: 'command' | 'prefix' | 'tool', text: string, command: string) =>
  matcherOf({ command })({ kind, text })

test.for(['sh test.sh', '  sh\ttest.sh ', `sh 'test.sh'`, 'sh "test".sh'])('%j is the command sh test.sh', (command) =>
  expect([allows('command', 'sh test.sh', command), allows('prefix', 'sh test.sh', command)]).toEqual([true, true]),
)

test.for(['--watch', `-t 'a; b | c > d *'`, 'HEAD~1 --name=café', '""'])('only a prefix takes the words %j', (more) => {
  const command = `sh test.sh ${more}`
  expect([allows('command', 'sh test.sh', command), allows('prefix', 'sh test.sh', command)]).toEqual([false, true])
})

const AFTER = [
  ['; touch x', ' && touch x', ' || touch x', ' & touch x', ' &', ';', '\ntouch x', '\rtouch x', ' #\ntouch x'],
  [' | tee x', ' |& tee x', ' > x', ' 2>x', ' >> x', ' < x', ' <<< x', ' <<E\nx\nE', ' \\\n; touch x', ' (x)'],
  [' $(touch x)', ' `touch x`', ' "$(touch x)"', ' <(touch x)', ' $X', ' ${X:=1}', ' $((1))', ` 'a[$(touch x)]'`],
  ['*', ' *', ' ?', ' [a]', ' @(a)', ' {a,b}', ' ~', ' a=~', ' =ls', ` $'\\n'`, ` 'a\\' '; touch x; #'`],
  ['x', '/../x', '\u00a0x', ' \u202ex', ' \0', ` 'open`, ' !!'],
].flat()
const BEFORE = ['X=1 ', 'PATH=. ', '>x ', 'touch x; ', 'touch x\n', '! ', 'time ', 'coproc ', 'env ', './', 'cd /; ']
const DISGUISED = ['(sh test.sh)', '{ sh test.sh; }', 'sh test.s?', 'sh >x test.sh', '"sh test.sh"', 'sh', '']

test('nothing that does more passes as the plain command, exactly or as a prefix', () => {
  const all = [...AFTER.map((it) => `sh test.sh${it}`), ...BEFORE.map((it) => `${it}sh test.sh`), ...DISGUISED]
  const passes = (it: string) => allows('command', 'sh test.sh', it) || allows('prefix', 'sh test.sh', it)
  expect(all.filter(passes)).toEqual([])
})

test('a command that is not plain has only its own text as a rule', () => {
  const line = 'npm test 2>&1 | tail -5'
  expect([allows('command', line, line), allows('prefix', line, line)]).toEqual([true, false])
  expect([allows('command', line, `${line}; touch x`), allows('command', line, 'npm test')]).toEqual([false, false])
})

test.for([
  ['sh', `sh -c 'touch x'`],
  ['bash -c', `bash -c 'ls; touch x'`],
  ['env', 'env touch x'],
  ['timeout 5', 'timeout 5 touch x'],
  ['find .', `find . -exec touch x ';'`],
  ['', 'touch x'],
] as const)('the prefix %j does not run another program', ([prefix, command]) =>
  expect(allows('prefix', prefix, command)).toBe(false),
)

test('a tool and a command of one name are not each other', () => {
  const kinds = ['tool', 'command', 'prefix'] as const
  expect(kinds.map((kind) => matcherOf({ tool: 'edit' })({ kind, text: 'edit' }))).toEqual([true, false, false])
  expect([allows('tool', 'edit', 'edit'), matcherOf({ tool: 'edits' })({ kind: 'tool', text: 'edit' })]).not.toContain(
    true,
  )
})

test('whatever a rule allows, bash runs as that one program with the words as typed', () => {
  const word = fc.constantFrom(' ', ' ', ' a', 'b', '-x', "' '", '"c;"', "'*'", '=', '\t', ':', '1', '""')
  const syntax = fc.constantFrom(...';&|<>()$`\\\'"*?[]{},~#!\n', '$(b)', '&&', 'X=1 ', 'run it')
  const some = (maxLength: number) =>
    fc
      .array(fc.oneof({ arbitrary: word, weight: 3 }, syntax), { maxLength, size: 'max' })
      .map((parts) => parts.join(''))
  const lines = fc.tuple(some(1), some(7)).map(([before, after]) => `${before}run it${after}`)
  const drawn = [...new Set(fc.sample(lines, { seed: 19, numRuns: 5000 }))]
  const allowed = drawn.filter((line) => allows('prefix', 'run it', line))
  expect(Math.min(allowed.length, drawn.length - allowed.length)).toBeGreaterThan(200)

  // With no PATH nothing but `run` exists. The file gives a glob something to find.
  const cwd = tempFolder()
  writeFileSync(join(cwd, 'b'), '')
  const input = `PATH=; run() { printf '%s\\1' "$X" "$@"; }; while IFS= read -rd '' line; do eval "$line"; echo; done`
  const ran = spawnSync('/bin/bash', ['--norc', '-c', input], {
    cwd,
    env: {},
    input: `${allowed.join('\0')}\0`,
    encoding: 'utf8',
  })
  const typed = (line: string) =>
    line.match(/(?:[^\s'"]|'[^']*'|"[^"]*")+/g)!.map((it) => it.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'))
  expect([ran.stderr, readdirSync(cwd)]).toEqual(['', ['b']])
  const calls = ran.stdout
    .split('\n')
    .slice(0, -1)
    .map((call) => call.split('\x01').slice(0, -1))
  expect(calls).toEqual(allowed.map((line) => ['', ...typed(line).slice(1)]))
  const exact = drawn.filter((line) => allows('command', 'run it', line))
  expect(exact).toEqual(allowed.filter((_, at) => calls[at]!.length === 2))
})
