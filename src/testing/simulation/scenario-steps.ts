import type { EngineEvent, Failure } from '../../actors/contract/engine.js'
import type { Supervision } from '../../actors/host/supervise.js'
import type { SessionContext } from '../../machines/session/context.js'
import { liveJobs } from '../../machines/session/jobs.js'
import { durationMs, type ScenarioStep } from '../scenario.js'
import { SCRIPTED_CONDITIONS } from './outside-world.js'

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
      return [
        { type: 'request.closed', id: session.requests.find(({ countdown, watch }) => !countdown && !watch)?.id ?? id },
      ]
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

const ACTION_OF = {
  keep_waiting: 'keepWaiting',
  check_in: 'checkIn',
  dismiss: 'dismiss',
  stop: 'stop',
  approve: 'approve',
  deny: 'deny',
  interrupt: 'interrupt',
  archive: 'archive',
  unsend: 'unsend',
  abort: 'abort',
  takeover: 'takeover',
  hand_back: 'handBack',
} as const

/** Does a step of the user, another session or the agent's tools. Undefined for any other. `id` is new to the session. */
export function scenarioAction(
  step: ScenarioStep,
  { supervisor, core }: Supervision,
  session: string,
  id: string,
): Promise<unknown> | undefined {
  const { user, schedule, wait, countdown, watch, until } = step
  if (user === 'suspend') return supervisor.stop({ session, keepInbox: true })
  if (user === 'discard') {
    const draft = core.view(session)?.mailbox.find(({ state }) => state === 'draft')
    return supervisor.unsend({ session, message: draft?.id ?? id })
  }
  if (user) return supervisor[ACTION_OF[user]]({ session })
  if (step.snooze) return supervisor.snooze({ session, until: core.clock.now() + durationMs(step.snooze) })
  if (step.set) return supervisor.configure({ session, set: step.set })
  if (schedule)
    return supervisor.schedule(schedule === 'none' ? { session } : { session, everyMs: durationMs(schedule) })
  if (step.agent !== undefined)
    return core.dispatch(session, { type: 'agent.message', id, text: step.agent, senderId: 'other', sender: 'other' })
  if (step.event !== undefined)
    return supervisor.event({ session, name: step.event, text: 'It happened.', clientId: id })
  if (watch === 'none') return supervisor.wake({ session })
  if (watch) {
    const timeoutMs = durationMs(watch) / core.settings(session).timeScale
    return supervisor.wake({ session, until: SCRIPTED_CONDITIONS[until === 'command' ? until : 'url'], timeoutMs })
  }
  if (step.check) {
    const passed = step.check === 'pass'
    const result = { passed, how: `exited with code ${passed ? 0 : 1}`, output: '' }
    const run = core.context(session)?.task?.run?.id ?? id
    return core.dispatch(session, { type: 'check.ended', run, result, before: null, after: null })
  }
  if (step.tell) {
    const when = step.tell === 'now' ? 'now' : 'turnEnd'
    return core.dispatch(session, { type: 'agent.tell', id, text: 'A scripted notice.', when })
  }
  const reason = 'a scripted reason'
  if (wait === 'met' || wait === 'cancel') {
    // Nothing looks at a condition until the user has allowed it.
    const isAsking = wait === 'met' && core.context(session)?.is('askingToWatch')
    const callId = (!isAsking && core.view(session)?.waitCall?.callId) || id
    return core.dispatch(session, { type: wait === 'met' ? 'wait.met' : 'wait.cancelled', callId })
  }
  if (wait)
    return core.dispatch(session, {
      type: 'wait.called',
      callId: id,
      reason,
      durationMs: durationMs(wait),
      until: until ? SCRIPTED_CONDITIONS[until] : null,
    })
  if (countdown === 'cancel')
    return core.dispatch(session, { type: 'countdown.cancelled', callId: core.view(session)?.countdown?.callId ?? id })
  if (!countdown) return undefined
  const delayMs = durationMs(countdown)
  return core.dispatch(session, { type: 'countdown.called', callId: id, reason, delayMs, command: `echo ${id}` })
}
