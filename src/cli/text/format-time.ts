import { formatDuration } from './format-duration.js'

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
