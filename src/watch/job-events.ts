import type { EngineEvent } from '../actors/contract/engine.js'
import { isServiceCommand } from '../detect/command/is-service-command.js'
import type { SessionContext } from '../machines/session/context.js'
import type { CommandTracker, RunningCommand } from './command-tracker.js'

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

/** A job that was over before it could be reported. An agent that waits for it must still be woken. */
export function wholeJob(command: RunningCommand): EngineEvent[] {
  return [jobStart(command, false), { type: 'job.ended', id: command.id, how: ENDED }]
}

/** The found jobs of a session whose command is gone. */
function jobEnds(session: SessionContext, tracker: CommandTracker): EngineEvent[] {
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
  tracker: CommandTracker,
  moment: 'turnEnd' | 'other',
): Promise<EngineEvent[]> {
  const events = jobEnds(session, tracker)
  for (const command of tracker.commands(session.id)) {
    const { id, text } = command
    const job = session.jobs.find((each) => each.id === id)
    const isLeft = command.leftover || moment === 'turnEnd'
    const isNew =
      !job &&
      isLeft &&
      !command.undecided &&
      isForBideToReport(session, command) &&
      (moment === 'turnEnd' || session.turn !== null)
    if (!isNew && !(job && moment === 'turnEnd')) continue
    const nature = await tracker.nature(command)
    if (nature === 'application') {
      if (job) events.push({ type: 'job.ended', id, how: ENDED })
      continue
    }
    const service =
      nature === 'service' || isServiceCommand(text) || isServiceCommand(command.processes[0]?.argv.join(' ') ?? '')
    if (job?.service === service) continue
    events.push(jobStart(command, service))
  }
  return events
}
