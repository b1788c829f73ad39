import type { Core } from '../../actors/extension.js'
import type { Schedule } from '../../machines/session/parts.js'
import type { Caller, CallOf } from './tool-call.js'

export async function scheduleWake(core: Core, { sessionId }: Caller, call: CallOf<'schedule_wake'>): Promise<string> {
  const { tool, ...wanted } = call
  let schedule = core.context(sessionId)?.schedule
  // Setting it again would move the next wake.
  if (!schedule || !isSame(schedule, call)) {
    schedule = (await core.call('schedule', { session: sessionId, ...wanted })).schedule
  }
  if (!schedule) return 'This session now has no schedule.'
  return `Scheduled. The next wake is at ${new Date(schedule.nextAt).toISOString()}, and it repeats until you cancel it.`
}

function isSame(schedule: Schedule, { everyMs, cron, timeZone, prompt }: CallOf<'schedule_wake'>): boolean {
  return (
    schedule.everyMs === (everyMs ?? null) &&
    schedule.cron === (cron ?? null) &&
    schedule.timeZone === (timeZone ?? schedule.timeZone) &&
    schedule.prompt === prompt
  )
}
