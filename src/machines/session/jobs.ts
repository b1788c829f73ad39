import { isServiceCommand } from '../../detect/command/is-service-command.js'
import { cutEnd } from '../../detect/cut-text.js'
import type { JobStart } from '../engine-event.js'
import type { SessionContext } from './context.js'
import { type Draft, recordDecision, writeNotice } from './draft.js'
import { MAX_ENDED_JOBS, MAX_JOBS, MAX_LINE_CHARS, SELF_WAKE_MS } from './limits.js'
import { post } from './mailbox.js'
import type { Hold, Job } from './model.js'
import { endedJobLines, fromBide } from './prompts.js'

/** A service is no job. */
export function liveJobs({ jobs }: SessionContext): Job[] {
  return jobs.filter(({ service }) => !service)
}

export function noteJobStart(session: Draft, { id, kind, command, ...start }: JobStart): void {
  const known = session.jobs.find((job) => job.id === id)
  const description = cutEnd(start.description, MAX_LINE_CHARS) || known?.description || kind
  const service = start.service ?? (known?.service || (command !== undefined && isServiceCommand(command)))
  const toolCallId = start.toolCallId ?? known?.toolCallId ?? null
  if (known) return void Object.assign(known, { description, service, toolCallId })
  const { now, turns } = session
  const job = { id, description, kind, service, found: start.found === true, toolCallId, startedAt: now, turn: turns }
  session.jobs = [...session.jobs, job].slice(-MAX_JOBS)
  writeNotice(session, 'job', `The ${service ? 'service' : 'background job'} "${description}" started.`)
}

export function noteJobEnd(session: Draft, id: string, how: string): void {
  const job = session.jobs.find((live) => live.id === id)
  if (!job) return
  session.jobs = session.jobs.filter((live) => live !== job)
  const ended = { description: job.description, how: cutEnd(how, MAX_LINE_CHARS), told: false }
  session.endedJobs = [...session.endedJobs, ended].slice(-MAX_ENDED_JOBS)
  writeNotice(session, 'job', endedJobLines([ended]).join(''))
  // What passed for a service may be the very thing that the agent says it waits on.
  if ((job.service && session.hold?.kind !== 'keep_alive') || liveJobs(session).length > 0) return
  delete session.turn?.awaits
  if (!session.is('supervised')) return
  session.jobEndedAt = session.turn || session.is('probing') ? 'turnEnd' : session.now + SELF_WAKE_MS
}

/** A job that ended while the agent was still writing its keep-alive gets its allowance from the hold's start. */
export function settleJobEnd(session: Draft, hold: Hold): void {
  if (session.jobEndedAt !== 'turnEnd') return
  const isAwaited = hold.kind === 'keep_alive' && liveJobs(session).length === 0
  session.jobEndedAt = isAwaited ? session.now + SELF_WAKE_MS : null
}

export function tellJobEnded(session: Draft): void {
  session.jobEndedAt = null
  const untold = session.endedJobs.filter(({ told }) => !told)
  const lines = endedJobLines(untold.length > 0 ? untold : session.endedJobs.slice(-1))
  const summary = 'Its last job ended and the engine did not wake itself, so Bide tells it.'
  recordDecision(session, { outcome: 'continue', rule: 'job-ended', summary })
  post(session, { from: 'job_ended', text: fromBide([...lines, 'Look at the result, and go on.'].join('\n')) })
}
