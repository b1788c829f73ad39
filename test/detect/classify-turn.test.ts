import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { classifyTurn } from '../../src/detect/index.js'
import { KEEP_ALIVE, SAMPLES } from './sample-replies.js'

const RUNS = { seed: 3, numRuns: 400 }

for (const [kind, replies] of Object.entries(SAMPLES)) {
  describe(kind, () => {
    test.each(
      replies.map((text) => [
        JSON.stringify(text.length > 110 ? `${text.slice(0, 50)}…${text.slice(-50)}` : text),
        text,
      ]),
    )('%s', (_, text) => {
      expect(classifyTurn(text)).toMatchObject({ kind })
    })
  })
}

test('a wait names its rule, its category and the words that matched', () => {
  expect(classifyTurn('Pushed. **Standing by** for the `main` build.')).toEqual({
    kind: 'waiting',
    patternId: 'waiting-on-work',
    category: 'explicit-hold',
    matched: 'Standing by for the `main` build.',
  })
})

test.each([
  ['ETA 7 minutes.', 7],
  ['eta: 1 minute', 1],
  ['ETA 90s.', 2],
  ['ETA 1.5 hours.', 90],
  ['ETA 1h 20m.', 80],
  ['ETA 10–15 min.', 15],
  ['ETA 50 minutes to 2 hours.', 120],
  ['ETA half an hour.', 30],
  ['ETA 0 minutes.', undefined],
  ['ETA unknown.', undefined],
])('a keep-alive with "%s" has an ETA of %s minutes', (eta, minutes) => {
  const { kind, etaMinutes } = classifyTurn(`The last run took about 3 hours. ${KEEP_ALIVE} ${eta}`)
  expect({ kind, etaMinutes }).toEqual({ kind: 'keep_alive', etaMinutes: minutes })
})

describe('for any mix of replies', () => {
  const sample = fc.constantFrom(
    ...Object.values(SAMPLES)
      .flat()
      .filter((text) => text.length < 2000),
  )
  const reply = fc
    .tuple(fc.array(sample, { minLength: 1, maxLength: 3 }), fc.constantFrom(' ', '\n', '\n\n'))
    .map(([parts, gap]) => parts.join(gap))

  const RESTYLINGS: Record<string, (text: string) => string> = {
    'upper case': (text) => text.toUpperCase(),
    'lower case': (text) => text.toLowerCase(),
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    'a BOM and blank lines around it': (text) => `\uFEFF\n${text}\n\n`,
    'wide spacing': (text) => text.replaceAll(' ', ' \u00A0').replaceAll('\n', '  \n'),
    'bold words': (text) => text.replace(/(?<= )[a-z]{3,}(?= )/g, '**$&**'),
    'italic lines': (text) => text.replace(/^[A-Z].*[.?]$/gm, '_$&_'),
    'curly quotes': (text) => text.replaceAll("'", '’').replace(/"([^"]*)"/g, '“$1”'),
    hyphens: (text) => text.replaceAll('—', '-'),
    'double hyphens': (text) => text.replaceAll('—', '--'),
    'en dashes': (text) => text.replace(/[—-]/g, '–'),
  }

  test.each(Object.entries(RESTYLINGS))('the verdict is the same with %s', (_, restyle) => {
    fc.assert(
      fc.property(reply, (text) => classifyTurn(restyle(text)).kind === classifyTurn(text).kind),
      RUNS,
    )
  })

  const anyText = fc.oneof(
    reply,
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'`"\'>-*#|[(\n a') }),
  )

  test('a closing question always gives question', () => {
    const question = fc.constantFrom('Is that right?', 'Why?', '続けますか？', 'هل أتابع؟')
    fc.assert(
      fc.property(anyText, fc.constantFrom(' ', '\n', '\n\n'), question, (text, gap, asked) => {
        return classifyTurn(text + gap + asked).kind === 'question'
      }),
      { ...RUNS, numRuns: 2000 },
    )
  })

  test('a reply that opens on a request is never held', () => {
    const request = fc.constantFrom('Please approve the plan.', 'Should I drop the table?', 'I need your API key.')
    const withoutFinal = reply.filter((text) => !text.includes('FINAL'))
    fc.assert(
      fc.property(request, withoutFinal, (asked, text) => {
        return classifyTurn(`${asked}\n\n${text}\n\n${KEEP_ALIVE}`).kind === 'question'
      }),
      RUNS,
    )
  })

  test('the matched words are 200 characters at most', () => {
    fc.assert(
      fc.property(anyText, (text) => (classifyTurn(`${'word '.repeat(60)}${text}`).matched ?? '').length <= 200),
      RUNS,
    )
  })
})
