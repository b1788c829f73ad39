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
