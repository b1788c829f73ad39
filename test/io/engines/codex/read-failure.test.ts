import { expect, test } from 'vitest'
import { readFailure } from '../../../../src/io/engines/codex/codex-failures.js'

const NOW = 1_000_000
const http = (name: string, httpStatusCode: number | null) => ({ [name]: { httpStatusCode } })

test.each([
  ['unauthorized', 'Log in again.', 'auth'],
  [http('httpConnectionFailed', 401), 'unexpected status 401', 'auth'],
  ['other', 'Missing environment variable: `KEY`.', 'auth'],
  [http('responseTooManyFailedAttempts', 429), 'exceeded retry limit', 'rate_limit'],
  [http('httpConnectionFailed', 404), 'unexpected status 404', 'other'],
  [http('httpConnectionFailed', 503), 'unexpected status 503', 'connection'],
  [http('responseStreamDisconnected', null), 'gone', 'connection'],
  ['serverOverloaded', 'busy', 'connection'],
  ['contextWindowExceeded', 'too long', 'other'],
  [{ somethingNew: [1] }, 'new', 'other'],
  [null, 'unknown', 'other'],
])('%j with "%s" is a failure of kind %s, with no reset', (codexErrorInfo, message, kind) => {
  const failure = readFailure({ codexErrorInfo, message }, null, NOW)
  expect(failure).toEqual({ kind, message: expect.stringContaining(message) })
})

test.each([
  ['Please try again in 90s.', 90_000],
  ['Please try again in 1m30.5s.', 90_500],
  ['Try again in 250ms', 250],
  ['try again in 2 minutes', 120_000],
  ['Try again in 1 day 2 hours.', 93_600_000],
])('"%s" names the reset', (message, waitMs) => {
  expect(readFailure({ codexErrorInfo: 'rateLimitExceeded', message }, null, NOW).resetAt).toBe(NOW + waitMs)
})

test('a reset that has passed is not used for a new limit', () => {
  expect(readFailure({ codexErrorInfo: 'usageLimitExceeded', message: 'Spent.' }, NOW - 1, NOW).resetAt).toBeUndefined()
})
