import { oneLine } from './one-line.js'
import { plainText } from './plain-text.js'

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
