import type { EngineEvent } from '../actors/contract/engine.js'
import { isServiceCommand } from '../detect/command/is-service-command.js'
import type { SessionContext } from '../machines/session/context.js'
import type { Job } from '../machines/session/model.js'
import type { ProcessTracker } from './process-tracker.js'
import type { RunningCommand } from './running-commands.js'
import { runsOnlyServices } from './what-runs.js'

const MAX_DESCRIPTION_CHARACTERS = 200
/** Only a process's parent learns its exit code. */
const ENDED = 'ended (its exit code is not known)'

/** An engine that reports its jobs still knows nothing of one that has left its tree. */
function isForBideToReport(session: SessionContext, command: RunningCommand): boolean {
  if (!session.capabilities.jobEvents) return true
  return command.orphaned && !session.jobs.some((job) => !job.found && job.toolCallId === command.toolCallId)
}

function jobStart({ id, text, toolCallId }: RunningCommand, service: boolean): EngineEvent {
  const description = text.slice(0, MAX_DESCRIPTION_CHARACTERS)
  return {
    type: 'job.started',
    job: { id, description, kind: 'command', service, found: true, ...(toolCallId !== null && { toolCallId }) },
  }
}

/** The job that a command is, whether Bide found it or its engine reported it. An agent waits on a monitor, whatever that runs. */
export function jobOf({ jobs }: SessionContext, { id, toolCallId }: RunningCommand): Job | undefined {
  const isReported = (job: Job): boolean => !job.found && job.kind === 'command' && job.toolCallId === toolCallId
  return jobs.find((job) => job.id === id) ?? (toolCallId === null ? undefined : jobs.find(isReported))
}

/** Says of a known job that it will not end by itself. */
export function serviceStart({ id, description, kind }: Job): EngineEvent {
  return { type: 'job.started', job: { id, description, kind, service: true } }
}

/** A job that was over before it could be reported. An agent that waits for it must still be woken. */
export function wholeJob(command: RunningCommand): EngineEvent[] {
  return [jobStart(command, false), { type: 'job.ended', id: command.id, how: ENDED }]
}

/** The found jobs of a session whose command is gone. */
function jobEnds(session: SessionContext, tracker: ProcessTracker): EngineEvent[] {
  const running = tracker.commandIds(session.id)
  return session.jobs.flatMap(({ id, found }) =>
    found && !running.includes(id) ? [{ type: 'job.ended', id, how: ENDED }] : [],
  )
}

/**
 * What a session should hear of its jobs after a reading of the table. Whether one is a service is settled at a turn's
 * end: a test run that opens a port while the agent waits for it is still a job.
 */
export async function jobEvents(
  session: SessionContext,
  tracker: ProcessTracker,
  moment: 'turnEnd' | 'other',
): Promise<EngineEvent[]> {
  const events = jobEnds(session, tracker)
  for (const command of tracker.commands(session.id)) {
    const job = jobOf(session, command)
    const isLeft = command.leftover || moment === 'turnEnd'
    const isNew =
      !job &&
      isLeft &&
      !command.undecided &&
      isForBideToReport(session, command) &&
      (moment === 'turnEnd' || session.turn !== null)
    if (!isNew && !(job && moment === 'turnEnd')) continue
    const nature = await tracker.nature(command)
    const service = nature !== 'job' || runsOnlyServices(command.processes) || isServiceCommand(command.text)
    if (nature === 'application' && (job?.found ?? true)) {
      if (job) events.push({ type: 'job.ended', id: job.id, how: ENDED })
    } else if (!job) events.push(jobStart(command, service))
    else if (service && !job.service) events.push(serviceStart(job))
  }
  return events
}
