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
