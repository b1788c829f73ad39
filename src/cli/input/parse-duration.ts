import { usageError } from '../usage-error.js'

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const PART = /(\d+(?:\.\d+)?) *(?:(ms)|(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?) */gy
const MAX_DURATION_MS = 366 * UNIT_MS.d

/** Reads "90s", "2h" or "1h30m" as milliseconds. `what` names it in an error. A bare number could mean any unit. */
export function parseDuration(text: string, what: string): number {
  const parts = [...text.trim().toLowerCase().matchAll(PART)]
  const sizes = Object.values(UNIT_MS)
  const ms = parts.reduce((sum, [, count, ...units]) => sum + Number(count) * (sizes[units.findIndex(Boolean)] ?? 0), 0)
  if (parts.map(([part]) => part).join('').length < text.trim().length || ms < 1 || ms > MAX_DURATION_MS) {
    throw usageError(`${what} is "${text}"; it must be a duration with a unit, like 90s, 45m or 2h, of a year at most.`)
  }
  return Math.round(ms)
}
