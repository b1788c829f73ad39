import { createRequire } from 'node:module'
import type * as Chrono from 'chrono-node/en'

/** An error can name other times too, such as the length of the limit's window. */
const CUE =
  /\b(?:retry(?:ing)?|try again|resets?|reset|available again|regain access|renews?|until|wait)\b(?=(.{1,80}))/gi
/** Failing that, any time counts that is not the window of a quota, as in "100 requests in 1 minute". */
const ANY_TIME = /(?<!(?:\d|requests|tokens|messages|calls) )\b(?=((?:in|at) .{1,80}))/gi
const DAY_MS = 86_400_000
/** A time of day is given to the minute, so one that has only just passed is not tomorrow's. */
const ROUNDING_MS = 60_000
const NAMED_ZONE = /\b[A-Z][a-z]+(?:\/[A-Z][\w-]+){1,2}/
const MILLISECONDS = /(\d+(?:\.\d+)?) ?(?:ms|milliseconds?)\b/

/** When a provider's error says that its limit resets, as in "try again at 3:45 PM". `zone` is the agent's own. */
export function namedResetAt(words: string, now: number, zone?: string): number | undefined {
  // It takes a while to load, and most daemons never meet a rate limit.
  const chrono: typeof Chrono = createRequire(import.meta.url)('chrono-node/en')
  for (const [, told = ''] of [...words.matchAll(CUE), ...words.matchAll(ANY_TIME)]) {
    const text = told
      .replace(MILLISECONDS, (_, ms: string) => `${(Number(ms) / 1000).toFixed(3)}s`)
      .replace(/^ for\b/, ' in')
      .replace(/^-after:? (\d+)\b(?! ?[a-z:])/i, ' in $1 seconds')
    const timezone = offsetMinutes(NAMED_ZONE.exec(told)?.[0] ?? zone, now)
    const at = chrono.parseDate(text, { instant: new Date(now), timezone }, { forwardDate: true })?.getTime()
    if (at === undefined || at <= now) continue
    const hasJustPassed = at - now < DAY_MS && at - now > DAY_MS - ROUNDING_MS
    return hasJustPassed ? now : at
  }
  return undefined
}

function offsetMinutes(timeZone: string | undefined, now: number): number | undefined {
  try {
    const named = new Date(now).toLocaleString('en', { timeZone, timeZoneName: 'longOffset' })
    const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(named) ?? []
    return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes))
  } catch {
    // It is no zone's name, so this machine's zone is the best guess.
    return undefined
  }
}
