import { Cron } from 'croner'
import { type Draft, refuse, scaled, writeNotice } from './draft.js'
import { dropPendingWakes, isPendingWake, post } from './mailbox.js'
import type { Schedule } from './model.js'
import { wakePrompt } from './prompts.js'
import { inWords } from './wait.js'

/** The first wake after now. An interval keeps its beat, however many wakes were missed. */
function nextWakeAt(session: Draft, { everyMs, cron, timeZone, nextAt }: Schedule): number | undefined {
  const { now } = session
  if (everyMs !== null) {
    const stepMs = Math.max(1, scaled(session, everyMs))
    return nextAt + (Math.floor((now - nextAt) / stepMs) + 1) * stepMs
  }
  return new Cron(cron ?? '', timeZone ? { timezone: timeZone } : {}).nextRun(new Date(now))?.getTime()
}

export function setSchedule(session: Draft, given: Omit<Schedule, 'nextAt'> | null): void {
  if (!given) {
    session.schedule = null
    dropPendingWakes(session)
    return writeNotice(session, 'schedule', 'The schedule was removed.')
  }
  const nextAt = nextWakeAt(session, { ...given, nextAt: session.now })
  if (nextAt === undefined)
    return refuse(session, `The cron line "${given.cron}" never fires; check its day and month.`)
  session.schedule = { ...given, nextAt }
  writeNotice(session, 'schedule', `A schedule was set; it first wakes in ${inWords(session, nextAt - session.now)}.`)
}

export function skipMissedWakes(session: Draft): void {
  const { schedule, now } = session
  if (!schedule || schedule.nextAt > now) return
  const nextAt = nextWakeAt(session, schedule)
  session.schedule = nextAt === undefined ? null : { ...schedule, nextAt }
}

export function postWake(session: Draft): void {
  const { schedule, mailbox, settings } = session
  if (schedule && !mailbox.some(isPendingWake)) {
    post(session, { from: 'wake', text: wakePrompt(schedule.prompt, settings), origin: 'remote' })
  }
  skipMissedWakes(session)
}
