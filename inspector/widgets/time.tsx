import type { VNode } from 'preact'
import { daemonTime, tick } from '../state/daemon-status.js'
import { exactSpan, roughSpan } from './phrases.js'

const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })
const TODAY = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' })
const MINUTE = new Intl.DateTimeFormat(undefined, { timeStyle: 'short', hourCycle: 'h23' })
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' })
const EARLIER = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'short', hourCycle: 'h23' })

/** An instant: as the time `left` or `ago`, which keep moving, or by the `clock`. */
export function Time({ at, as }: { at: number; as: 'left' | 'ago' | 'clock' }): VNode {
  const date = new Date(at)
  return (
    <time class={as} dateTime={date.toISOString()} title={FULL.format(date)}>
      {as === 'clock' ? (isToday(date) ? TODAY : EARLIER).format(date) : moving(at, as)}
    </time>
  )
}

/** As in "10:52", or "10:52 on Jan 8" unless it is today. */
export function timeOfDay(at: number): string {
  return `${MINUTE.format(at)}${isToday(new Date(at)) ? '' : ` on ${DAY.format(at)}`}`
}

function isToday(date: Date): boolean {
  return date.toDateString() === new Date(daemonTime()).toDateString()
}

function moving(at: number, as: 'left' | 'ago'): string {
  void tick.value
  return as === 'left' ? exactSpan(at - daemonTime()) : `${roughSpan(daemonTime() - at)} ago`
}
