import { expect, test } from 'vitest'
import { readProbeAnswer } from '../../src/detect/read-probe-answer.js'
import { KEEP_ALIVE } from './sample-replies.js'

test.each([
  ['ignore', 'ignore'],
  ['**Ignore.**', 'ignore'],
  ['`ignore`', 'ignore'],
  ['3. ignore', 'ignore'],
  ['2) card: 2.1 is out', 'card'],
  ['[[BIDE_FINAL]]\nnot  waiting', 'ignore'],
  ['ignore\n\nThe disk is full.', 'other'],
  ['Not waiting. Shall I tag it?', 'question'],
  ['card: tag it as 2.1?', 'question'],
  ['card: please approve the release', 'question'],
  ['card: 2.1 is out\nAlso, the mirror is down.', 'other'],
  ['card:', 'other'],
  ['Standing by for the build.', 'other'],
  [`${KEEP_ALIVE} Which region?`, 'question'],
  ['', 'other'],
])('%j is read as %s', (text, kind) => expect(readProbeAnswer(text).kind).toBe(kind))

test.each([
  'card: 2.1 is out',
  'Card:2.1 is out\r\n',
  '**card:** 2.1 is out',
  '`card: 2.1 is out`',
  '**card**: 2.1 is out',
])('%j gives its line', (text) => expect(readProbeAnswer(text)).toEqual({ kind: 'card', line: '2.1 is out' }))

test.each([KEEP_ALIVE, `\`${KEEP_ALIVE}\``, `“${KEEP_ALIVE}”`])(
  'the keep-alive counts as the probe offered it: %s',
  (text) => {
    expect(readProbeAnswer(text).kind).toBe('keep_alive')
  },
)

test('a keep-alive keeps its ETA', () => {
  expect(readProbeAnswer(`${KEEP_ALIVE} ETA 9 minutes.`)).toMatchObject({
    kind: 'keep_alive',
    reading: { etaMinutes: 9 },
  })
})

test('a real answer is not hidden for closing on the keep-alive', () => {
  const answer = 'The replica lost 40 rows during the failover, and I have restored them from the last dump. '.repeat(4)
  expect(readProbeAnswer(answer + KEEP_ALIVE).kind).toBe('other')
})
