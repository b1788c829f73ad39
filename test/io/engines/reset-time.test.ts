import { expect, test } from 'vitest'
import { namedResetAt } from '../../../src/io/engines/reset-time.js'

const NOW = Date.parse('2026-03-02T10:00Z')

test.each([
  ['It resets at 12pm (UTC).', 'Asia/Tokyo', '2026-03-02T12:00Z'],
  ['Your 5-hour limit resets 3pm (America/New_York)', 'UTC', '2026-03-02T20:00Z'],
  ['Upgrade now, or try again at 3:45 PM.', 'Asia/Kolkata', '2026-03-02T10:15Z'],
  ['Try again at 9:00 AM.', 'UTC', '2026-03-03T09:00Z'],
  ['Try again at Mar 4th, 2026 3:45 PM.', 'UTC', '2026-03-04T15:45Z'],
  ['Try again in about 2 hours.', undefined, '2026-03-02T12:00Z'],
  ['Retry in 1 hour and 30 minutes.', 'no zone', '2026-03-02T11:30Z'],
  ['Limit reached. Your usage is refreshed in about 2 hours.', undefined, '2026-03-02T12:00Z'],
  ['429, Retry-After: 120', undefined, '2026-03-02T10:02Z'],
  ['Limit of 100 in 1 minute. Please wait for 20 seconds.', 'UTC', '2026-03-02T10:00:20Z'],
])('"%s" in the zone %s is %s', (words, zone, time) => {
  expect(namedResetAt(words, NOW, zone)).toBe(Date.parse(time))
})

test.each(['Try again later.', 'You may send 100 in 1 minute.', 'It reset at 2026-03-01T08:00:00Z.'])(
  '"%s" names no reset',
  (words) => expect(namedResetAt(words, NOW, 'UTC')).toBeUndefined(),
)

test('a time of day that has only just passed is now, and not tomorrow', () => {
  expect(namedResetAt('Try again at 10:00 AM.', NOW + 20_000, 'UTC')).toBe(NOW + 20_000)
})
