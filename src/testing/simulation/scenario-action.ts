import type { Supervision } from '../../actors/host/supervise.js'
import { durationMs, type ScenarioStep } from '../scenario.js'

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
  const { user, schedule, wait, countdown } = step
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
  if (step.tell) {
    const when = step.tell === 'now' ? 'now' : 'turnEnd'
    return core.dispatch(session, { type: 'agent.tell', id, text: 'A scripted notice.', when })
  }
  const reason = 'a scripted reason'
  if (wait === 'met' || wait === 'cancel') {
    const callId = core.view(session)?.waitCall?.callId ?? id
    return core.dispatch(session, { type: wait === 'met' ? 'wait.met' : 'wait.cancelled', callId })
  }
  if (wait)
    return core.dispatch(session, {
      type: 'wait.called',
      callId: id,
      reason,
      durationMs: durationMs(wait),
      until: null,
    })
  if (countdown === 'cancel')
    return core.dispatch(session, { type: 'countdown.cancelled', callId: core.view(session)?.countdown?.callId ?? id })
  if (!countdown) return undefined
  const delayMs = durationMs(countdown)
  return core.dispatch(session, { type: 'countdown.called', callId: id, reason, delayMs, command: `echo ${id}` })
}
