import { expect, test } from 'vitest'
import { isBareAcknowledgement } from '../../src/detect/is-bare-acknowledgement.js'

test.each(['Noted.', '**OK** — thank you!', 'Got it, standing down.', 'You’re welcome', '👍'])('%j is bare', (text) => {
  expect(isBareAcknowledgement(text)).toBe(true)
})

test.each([
  '',
  'OK?',
  'Noted, but the build is red.',
  'Thanks. The key leaked.',
  'Released.',
  'Confirmed.',
  'now',
  'ok '.repeat(100),
])('%j is not', (text) => expect(isBareAcknowledgement(text)).toBe(false))
