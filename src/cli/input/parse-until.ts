import { usageError } from '../usage-error.js'
import { parseDuration } from './parse-duration.js'

/** Reads a duration from now, the next such time of day, or an ISO 8601 date, as ms since the epoch. */
export function parseUntil(text: string, now: number): number {
  const [, hours, minutes] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? []
  if (hours) {
    const date = new Date(now)
    if (date.setHours(Number(hours), Number(minutes), 0, 0) <= now) date.setDate(date.getDate() + 1)
    return date.getTime()
  }
  if (!/^\d+[-:]/.test(text)) return now + parseDuration(text, 'The time')
  // JavaScript reads a date with no time as UTC, but a person means their own midnight.
  const at = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : NaN
  if (at > now) return at
  throw usageError(`The time is "${text}"; it must lie ahead, and be like 45m, 09:00 or 2030-01-31T09:00.`)
}
