/* oxlint-disable no-control-regex -- finding control characters is what makes text safe */

/** Colours, cursor moves and the like. */
const CONTROL_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/
/** Titles, links and clipboard writes. One that is never closed keeps its words, so that it cannot hide a question. */
const CONTROL_STRING = /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*(?:\x07|\x1b\\|\x9c)/
const SHORT_ESCAPE = /\x1b[ -/]*[0-~]/
/** All but the tab and the line feed, and the marks that make a command read in another order than it runs. */
const CONTROL_CHARACTER = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/

const UNSAFE = new RegExp(
  [CONTROL_SEQUENCE, CONTROL_STRING, SHORT_ESCAPE, CONTROL_CHARACTER].map((part) => part.source).join('|'),
  'g',
)

/** Makes an agent's text safe for a terminal: no escape sequence, and no control character but tab and line feed. */
export function plainText(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(UNSAFE, '')
}

/** An agent's text as one safe line of at most `maxChars` characters. */
export function oneLine(text: string, maxChars = 200): string {
  const line = plainText(text).replace(/\s+/g, ' ').trim()
  const characters = Array.from(line.slice(0, 2 * maxChars + 2))
  return characters.length > maxChars ? `${characters.slice(0, maxChars - 1).join('')}…` : line
}

export function indent(text: string, spaces = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces))
}

/** JSON leaves these as they are, but a terminal obeys the first range and some readers split lines at the others. */
export function jsonLine(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export type Colour = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan'
export type Paint = (colour: Colour, text: string) => string

const CODES: Record<Colour, [on: number, off: number]> = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
}

/** Colours text only for a terminal, and not under NO_COLOR. Node's own `styleText` is missing from early Node 20. */
export function createPaint(stream: { isTTY?: boolean }, env = process.env): Paint {
  if (!stream.isTTY || env['NO_COLOR'] || env['TERM'] === 'dumb') return (_, text) => text
  return (colour, text) => (text === '' ? '' : `\x1b[${CODES[colour][0]}m${text}\x1b[${CODES[colour][1]}m`)
}

const GAP = '  '
const MIN_LAST_COLUMN = 12

const widthOf = (cell: string): number => Array.from(plainText(cell)).length

/** Lines up cells, which may be coloured, in columns. The last column is cut to fit a terminal of `maxWidth`. */
export function formatTable(rows: string[][], maxWidth?: number): string {
  const widths: number[] = []
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))))
  const taken = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0)
  const room = Math.max(MIN_LAST_COLUMN, (maxWidth || Infinity) - taken)
  const fit = (cell: string, column: number): string => {
    if (column < widths.length - 1) return cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell))
    return widthOf(cell) > room ? oneLine(cell, room) : cell
  }
  return rows.map((row) => row.map(fit).join(GAP).trimEnd()).join('\n')
}

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const

/** The two largest units, as in "1h 5m": short enough for a column, and as a flag takes it. For prose see `durationInWords`. */
export function formatDuration(ms: number): string {
  let seconds = Math.max(0, Math.round(ms / 1000))
  const parts = UNITS.map(([unit, size]) => {
    const count = Math.floor(seconds / size)
    seconds -= count * size
    return count > 0 ? `${count}${unit}` : ''
  })
  const first = parts.findIndex(Boolean)
  return first < 0
    ? '0s'
    : parts
        .slice(first, first + 2)
        .join(' ')
        .trim()
}

/** The time since then, in its largest unit. */
export const formatAge = (since: number): string => formatDuration(Date.now() - since).replace(/ .*/, '')

const two = (value: number): string => String(value).padStart(2, '0')

/** Local time, with the date unless it is today's. `Intl` would take longer to load than `bide ls` takes to run. */
export function formatTime(at: number, now = Date.now()): string {
  const date = new Date(at)
  const time = `${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}`
  const isToday = date.toDateString() === new Date(now).toDateString()
  return isToday ? time : `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${time.slice(0, 5)}`
}

/** "14:05:00 (in 8m)". */
export function formatDeadline(dueAt: number, now = Date.now()): string {
  return `${formatTime(dueAt, now)} (${dueAt > now ? `in ${formatDuration(dueAt - now)}` : 'due now'})`
}

export function formatBytes(bytes: number): string {
  const [size, unit] = bytes < 1e6 ? [1e3, 'kB'] : bytes < 1e9 ? [1e6, 'MB'] : [1e9, 'GB']
  return `${Number((bytes / size).toPrecision(3))} ${unit}`
}
