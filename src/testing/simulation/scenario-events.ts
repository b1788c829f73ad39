import type { EngineEvent, Failure } from '../../actors/contract/engine.js'
import type { SessionContext } from '../../machines/session/context.js'
import { liveJobs } from '../../machines/session/jobs.js'
import { durationMs, type ScenarioStep } from '../scenario.js'

const FAILURES: Record<NonNullable<ScenarioStep['fail']>, string> = {
  connection: 'The connection to the model was lost.',
  auth: 'The login was rejected; log in again.',
  rate_limit: 'The rate limit was reached; wait for its reset.',
}

/** What the scripted engine reports for a step of its own. `id` is new to the session. */
export function scenarioEvents(step: ScenarioStep, session: SessionContext, id: string, now: number): EngineEvent[] {
  const opened: EngineEvent = { type: 'tool.started', id, name: 'Shell', summary: 'a scripted command' }
  const call = (...during: EngineEvent[]): EngineEvent[] => [opened, ...during, { type: 'tool.ended', id }]

  if (step.reply !== undefined)
    return [{ type: 'text', text: step.reply, final: true }, ...(step.dropEnd ? [] : [{ type: 'turn.ended' as const }])]
  if (step.say !== undefined) return [{ type: 'text', text: step.say }]
  if (step.typed !== undefined) return [{ type: 'user.typed', text: step.typed }]
  if (step.wakeIn) return call({ type: 'wake.scheduled', at: now + durationMs(step.wakeIn) })
  if (step.fail) {
    const failure: Failure = { kind: step.fail, message: FAILURES[step.fail] }
    return [
      { type: 'failed', failure: step.resetIn ? { ...failure, resetAt: now + durationMs(step.resetIn) } : failure },
    ]
  }
  if (step.engine === 'end') return [{ type: 'turn.ended' }]
  switch (step.tool ?? step.job ?? step.engine) {
    case 'call':
      return call()
    case 'open':
      return [opened]
    case 'close':
      return [{ type: 'tool.ended', id: session.openTools.find(({ aside }) => !aside)?.id ?? id }]
    case 'start':
      return call({ type: 'job.started', job: { id, description: 'a scripted job', kind: 'command', service: false } })
    case 'service':
      return call({ type: 'job.started', job: { id, description: 'a dev server', kind: 'command', service: true } })
    case 'end':
      return [{ type: 'job.ended', id: liveJobs(session)[0]?.id ?? id, how: 'exited with code 0' }]
    case 'wake':
      return [{ type: 'turn.started' }]
    case 'activity':
      return [{ type: 'activity' }]
    case 'permission':
      return [
        { type: 'request.opened', request: { id, kind: 'permission', tool: 'Shell', text: 'Run a scripted command' } },
      ]
    case 'question':
      return [{ type: 'request.opened', request: { id, kind: 'question', text: 'Which of the two?' } }]
    case 'plan':
      return [{ type: 'request.opened', request: { id, kind: 'plan', text: 'First this, then that.' } }]
    case 'withdraw':
      return [{ type: 'request.closed', id: session.requests.find(({ countdown }) => !countdown)?.id ?? id }]
    case 'spend':
      return [{ type: 'usage', costUsd: 1, tokens: 1000 }]
    case 'exit':
      return [{ type: 'process.exited', message: 'The scripted agent has exited.' }]
    case 'deaf':
    case 'listen':
    case undefined:
      return []
  }
}
