import { expect, onTestFinished, test } from 'vitest'
import { classifyTurn } from '../../src/detect/index.js'
import { KEEP_ALIVE } from '../../src/detect/wording/rules/waits.js'
import { WEIGHTS } from '../../src/detect/wording/weights.js'

const RULES = Object.values(import.meta.glob('../../src/detect/wording/rules/*.ts', { eager: true }))
  .flatMap((module) => Object.values(module).flat())
  .filter((rule) => typeof rule === 'object')

test.each(RULES)('the example of $id reads differently without it', (rule) => {
  const verdict = () => {
    const { kind, offer } = classifyTurn(rule.example)
    return { kind, offer }
  }
  const { pattern } = rule
  onTestFinished(() => void (rule.pattern = pattern))
  const withRule = verdict()
  rule.pattern = /(?!)/
  expect(verdict()).not.toEqual(withRule)
})

test('the scorer says what it went by, and a doubt names its sentence', () => {
  expect(classifyTurn('The export is still running.')).toMatchObject({
    patternId: 'scored-wait',
    evidence: expect.stringMatching(/^wait \d+ %, from .*(?:still|runn)/),
  })
  expect(classifyTurn(`The kiln must cool. ${KEEP_ALIVE}`).evidence).toBe('in doubt because of "The kiln must cool."')
})

test("the scorer's table is under 500 kB", () => {
  expect(Buffer.byteLength(WEIGHTS)).toBeLessThan(500_000)
})
