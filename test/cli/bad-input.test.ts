import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createSupervisor } from '../../src/index.js'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { runBide, type BideResult } from '../support/run-bide.js'

function expectRefusal({ code, stdout, stderr }: BideResult, expectedCode: number, sentence: RegExp): void {
  const lines = stderr.split('\n').filter((line) => line && !/^\d\d:/.test(line))
  expect({ code, stdout, lines }).toEqual({ code: expectedCode, stdout: '', lines: [expect.stringMatching(sentence)] })
}

test.each<[string[], number, RegExp]>([
  [['lss'], 2, /Unknown command 'lss' \(did you mean ls\?\); see `bide --help`/],
  [['run', '--bogus', 'x'], 2, /Unknown option '--bogus'.*`bide run --help`/],
  [['run'], 2, /prompt is missing/],
  [['run', 'fix', 'it'], 2, /in quotes/],
  [['run', '--timeout', '5', 'x'], 2, /--timeout is "5"; it must be/],
  [['run', '--cwd', 'nowhere', 'x'], 2, /no folder .*nowhere; /],
  [['run', '--set', 'maxWaitHours=1', 'x'], 2, /maxWaitHours is 1 in --set; it must be from 6 to 168/],
  [['run', '--engine', 'claude', 'x'], 1, /not (installed|found).*install/i],
  [['run', ...AGENT, 'x', '--', '--locked'], 1, /log ?in|logged in/i],
  [['ls', '--data', ''], 2, /--data is empty; /],
  [['takeover', 'any'], 2, /needs a terminal; .*`bide send`/],
  [['send', 'nobody', 'x'], 2, /nobody.*`bide ls`/],
])('%j gets one sentence and its exit code, and leaves no process', async (args, code, sentence) => {
  const bide = cheapBide()
  expectRefusal(await bide.run(...args), code, sentence)
  expect(bide.processes()).toEqual([])
})

test.each<[string[], string]>([
  [['why', 'nobody', '--json'], 'unknown_session'],
  [['--json', 'ls', '--bogus'], 'invalid_argument'],
])('%j gives a script the code %s on stderr, and nothing on stdout', async (args, code) => {
  const result = await cheapBide().run(...args)
  expect(result).toMatchObject({ code: 2, stdout: '' })
  expect(JSON.parse(result.stderr)).toEqual({ type: 'error', code, message: expect.stringContaining('`bide ls') })
})

test('the version is JSON under --json', async () => {
  expect(await cheapBide().json('--version')).toEqual([{ version: expect.stringMatching(/^\d+\.\d+/) }])
})

test('an unknown variable and a broken config file are named', async () => {
  expectRefusal(await cheapBide({ BIDE_COLOUR: 'red' }).run('run', 'x'), 2, /BIDE_COLOUR .*is not a setting/)
  const bide = cheapBide()
  writeFileSync(bide.configFile, 'maxWaitHours: [')
  expectRefusal(await bide.run('run', ...AGENT, 'x'), 2, /config.yaml is not valid YAML .*; correct it/)
})

test('a data folder that cannot be written, or that another supervisor holds, is named', async () => {
  const bide = cheapBide()
  writeFileSync(join(bide.cwd, 'file'), '')
  expectRefusal(await bide.run('--data', 'file/data', 'run', ...AGENT, 'x'), 1, /file\/data cannot be written .*--data/)
  const holder = await createSupervisor({ dataDir: bide.data })
  const result = await bide.run('run', ...AGENT, 'x')
  await holder.close()
  expectRefusal(result, 1, /another supervisor/i)
})

test('a prompt past the limit is refused before anything starts', async () => {
  expectRefusal(await runBide(cheapBide(), ['run', '-'], 'x'.repeat(5 * 2 ** 20)), 2, /over 4 MB/)
})

test('a reader that has gone is no error', async () => {
  const { child, done } = cheapBide().start('config', '--json')
  child.stdout.destroy()
  expect(await done).toMatchObject({ code: 0, stderr: '' })
})
