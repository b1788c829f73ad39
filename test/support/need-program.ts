import { TestRunner } from 'vitest'
import { howToGet, locate } from '../../scripts/programs.mjs'

/**
 * The path of a program from the table in scripts/programs.mjs. On a machine without it, the test that is running is
 * skipped, with its name and the cure. In CI it fails.
 */
export function needProgram(name: string): string {
  const path = locate(name)
  if (path) return path
  const test = TestRunner.getCurrentTest()
  if (process.env.CI === 'true' || !test) throw new Error(howToGet(name))
  process.stderr.write(`Skipping "${test.name}": ${howToGet(name)}\n`)
  return test.context.skip(`needs ${name}`)
}
