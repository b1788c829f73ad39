import { isUtf8 } from 'node:buffer'
import type { Readable } from 'node:stream'
import { BideError } from '../actors/contract/bide-error.js'
import { decodeText } from '../io/files.js'
import { MAX_MESSAGE_BYTES } from '../ui-bridge/protocol.js'
import { usageError } from './cli.js'

/** Makes the parser of a flag or an argument. `what` names it in an error. */
export function parseWholeNumber(what: string, min: number, max = 1_000_000_000): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text)
    throw usageError(`${what} is "${text}"; it must be a whole number from ${min} to ${max}.`)
  }
}

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const PART = /(\d+(?:\.\d+)?) *(?:(ms)|(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?) */gy
const MAX_DURATION_MS = 366 * UNIT_MS.d

/** Reads "90s", "2h" or "1h30m" as milliseconds. `what` names it in an error. A bare number could mean any unit. */
export function parseDuration(text: string, what: string, { anyLength = false } = {}): number {
  const parts = [...text.trim().toLowerCase().matchAll(PART)]
  const sizes = Object.values(UNIT_MS)
  const ms = parts.reduce((sum, [, count, ...units]) => sum + Number(count) * (sizes[units.findIndex(Boolean)] ?? 0), 0)
  if (
    parts.map(([part]) => part).join('').length < text.trim().length ||
    ms < 1 ||
    (ms > MAX_DURATION_MS && !anyLength)
  ) {
    const examples = anyLength ? '12h or 90d' : '90s, 45m or 2h, of a year at most'
    throw usageError(`${what} is "${text}"; it must be a duration with a unit, like ${examples}.`)
  }
  return Math.round(ms)
}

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

/** A prompt or a message: the argument itself, or for `-` all of stdin. `what` names it in an error. */
export async function readText(argument: string, what: string): Promise<string> {
  const limit = {
    maxMb: MAX_MESSAGE_BYTES / 2 ** 20,
    what: `The ${what}`,
    cure: 'put the long part in a file and name that',
  }
  const text = argument === '-' ? (await readWhole(process.stdin, limit)).trimEnd() : argument
  if (!/\S/.test(text)) throw usageError(`The ${what} is empty; give it as an argument, or as - and on stdin.`)
  return text
}

interface Limit {
  maxMb: number
  /** The subject of the error's sentence. */
  what: string
  cure: string
}

/** All the text of a stream. It stops reading at the limit, and refuses what would come out garbled. */
export async function readWhole(stream: Readable, { maxMb, what, cure }: Limit): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of stream) {
    bytes += chunk.length
    if (bytes > maxMb * 2 ** 20) throw new BideError('too_large', `${what} is over ${maxMb} MB; ${cure}.`)
    chunks.push(chunk)
  }
  const all = Buffer.concat(chunks)
  const text = decodeText(all)
  const isUtf16 = ['fffe', 'feff'].includes(all.toString('hex', 0, 2))
  if (isUtf16 ? text.includes('\0') : all.includes(0))
    throw usageError(
      `${what} is binary data, not UTF-8 text; name the file in a message, or for a picture use \`bide send --image\`.`,
    )
  if (!isUtf16 && !isUtf8(all))
    throw usageError(`${what} is not UTF-8 text; convert it first, as with \`iconv -f latin1 -t utf-8\`.`)
  return text
}
