import { previewOf } from '../inbox/preview-of.js'
import { ABOUT, counted, firstWords, spaced } from '../parts/words.js'
import type { SessionView } from 'bide/client'

/** What a session is doing or waiting on, in one line, and the deadline that belongs to that. */
export function doingOf(session: SessionView): { text: string; dueAt: number | null } {
  const { inbox, hold, waitCall, countdown, status } = session
  if (session.state === 'queued') return { text: 'Queued until a host has room', dueAt: null }
  if (countdown?.phase === 'counting') return { text: `Countdown: ${countdown.reason}`, dueAt: countdown.dueAt }
  if (inbox?.detail === 'plan' && status === 'surfaced') return { text: `Plan: ${firstWords(inbox.text)}`, dueAt: null }
  if (inbox && status === 'surfaced')
    return { text: `${ABOUT[inbox.reason]}: ${previewOf(inbox.reason, inbox.text)}`, dueAt: null }
  if (waitCall) return { text: `Waiting: ${waitCall.reason}`, dueAt: waitCall.dueAt }
  if (hold) return { text: `Waiting on ${hold.on || spaced(hold.kind)}`, dueAt: hold.dueAt }
  if (session.snoozedUntil !== null) return { text: 'Snoozed', dueAt: session.snoozedUntil }
  if (status === 'probing') return { text: 'Asking whether it is waiting', dueAt: null }
  if (status === 'nudged') return { text: `Checking in on ${session.waiting?.on || 'its wait'}`, dueAt: null }
  if (status === 'running') {
    return {
      text: session.jobs.length > 0 ? `Working, with ${counted(session.jobs.length, 'job')}` : 'Working',
      dueAt: null,
    }
  }
  if (status === 'resting' && session.schedule) return { text: 'Next scheduled wake', dueAt: session.schedule.nextAt }
  return { text: status === 'resting' ? 'Needs nobody' : '', dueAt: null }
}
