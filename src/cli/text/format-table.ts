import { stripVTControlCharacters } from 'node:util'

const widthOf = (cell: string): number => [...stripVTControlCharacters(cell)].length

/** Lines up cells, which may be coloured, in columns two spaces apart. */
export function formatTable(rows: string[][]): string {
  const widths: number[] = []
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))))
  const pad = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell))
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n')
}
