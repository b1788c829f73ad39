import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { engineSandbox } from './engine-sandbox.js'
import { needProgram } from './need-program.js'

afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

/** A PATH with no openssl on it. */
function bareMachine(variables: Record<string, string>): string {
  const { cwd } = engineSandbox()
  for (const [name, value] of Object.entries({ PATH: cwd, OPENSSL_PATH: '', ...variables })) vi.stubEnv(name, value)
  return cwd
}

test('a missing program skips its test by name, and says how to get it', (context) => {
  bareMachine({ CI: '' })
  const skip = vi.spyOn(context, 'skip').mockReturnValue(undefined)
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  needProgram('openssl')
  expect(skip).toHaveBeenCalledWith('needs openssl')
  expect(write).toHaveBeenCalledWith(expect.stringMatching(/Skipping "a missing program skips.*apt install openssl/))
})

test('in CI a missing program fails its test', () => {
  bareMachine({ CI: 'true' })
  expect(() => needProgram('openssl')).toThrow('apt install openssl')
})

test('a variable names a copy, and one that names no file is an error', () => {
  const copy = join(bareMachine({ CI: '' }), 'my-openssl')
  vi.stubEnv('OPENSSL_PATH', copy)
  expect(() => needProgram('openssl')).toThrow(`OPENSSL_PATH is ${copy}, which is no file`)
  writeFileSync(copy, '')
  expect(needProgram('openssl')).toBe(copy)
})
