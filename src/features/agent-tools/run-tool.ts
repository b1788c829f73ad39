import { BideError } from '../../actors/contract/bide-error.js'
import { parseChange, settingsSchema } from '../../actors/contract/settings.js'
import type { Core } from '../../actors/extension.js'
import { spellOut } from '../../detect/unseen-characters.js'
import { describeCondition } from '../../detect/wait-condition.js'
import type { SessionContext, WaitEnding } from '../../machines/session/context.js'
import type { SessionEvent } from '../../machines/session/events.js'
import type { Schedule, WaitCondition } from '../../actors/contract/views.js'
import type { ToolCall } from './tool-definitions.js'

type CallOf<Tool extends ToolCall['tool']> = Extract<ToolCall, { tool: Tool }>

interface Caller {
  sessionId: string
  /** The same when a call is asked again after a restart, and then the call must not act again. */
  callId: string
  /** Aborts when nobody awaits the answer. That undoes nothing: the call may be asked again. */
  gone: AbortSignal
}

interface BlockingCall<Outcome> {
  event: SessionEvent
  isOpen(context: SessionContext): boolean
  outcome(context: SessionContext): Outcome | null
}

/**
 * Opens a call that blocks, unless the session already knows it, and resolves with its outcome: null if the session
 * dropped it without one. All that it knows is in the session, so it picks a call up after a restart.
 */
function outcomeOf<Outcome>(core: Core, caller: Caller, call: BlockingCall<Outcome>): Promise<Outcome | null> {
  const { sessionId, gone } = caller
  const knows = (context: SessionContext): boolean => call.isOpen(context) || call.outcome(context) !== null
  return new Promise((resolve, reject) => {
    gone.throwIfAborted()
    let opened = false
    const look = (context: SessionContext | undefined): void => {
      opened ||= context !== undefined && knows(context)
      const outcome = context ? call.outcome(context) : null
      if (outcome === null && (!opened || (context && call.isOpen(context)))) return
      stopListening()
      resolve(outcome)
    }
    const fail = (error: unknown): void => {
      stopListening()
      reject(error)
    }
    const stopListening = core.onCommit(({ context }) => context.id === sessionId && look(context))
    gone.addEventListener('abort', () => fail(gone.reason), { once: true })
    look(core.context(sessionId))
    if (opened) return
    core.dispatch(sessionId, call.event).then(() => {
      opened = true
      look(core.context(sessionId))
    }, fail)
  })
}

async function callWait(core: Core, caller: Caller, call: CallOf<'wait'>): Promise<string> {
  const { callId } = caller
  const { reason, durationMs, until } = call
  const askedAt = core.clock.now()
  const result = await outcomeOf(core, caller, {
    event: { type: 'wait.called', callId, reason, durationMs, until },
    isOpen: ({ waitCall }) => waitCall?.callId === callId,
    outcome: ({ waitResult }) => (waitResult?.callId === callId ? waitResult : null),
  })
  const { ended, waitedMs, saw } = result ?? { ended: 'stopped', waitedMs: core.clock.now() - askedAt }
  const waited = `Waited ${Number((waitedMs / 1000).toFixed(1))} s.`
  const text = `${ended === 'handed_over' ? 'The wait goes on.' : `Wait ended: ${ended}.`} ${waited} ${advice(ended, until)}${saw ? `\n${saw}` : ''}`
  if (ended === 'failed' || ended === 'denied') throw new BideError('refused', text)
  return text
}

function advice(ended: WaitEnding, until: WaitCondition | null): string {
  switch (ended) {
    case 'elapsed':
      return until ? `The time is up, and ${stateOf(until, false)}.` : 'The time is up.'
    case 'condition':
      if (until && 'event' in until)
        return 'The event has arrived. If it does not follow this result, end your turn now to receive it.'
      return until ? `Now ${stateOf(until, true)}.` : 'It is met.'
    case 'failed':
      return 'Its condition cannot be watched.'
    case 'denied':
      return 'The user did not allow it, and nothing was run or requested.'
    case 'message':
      return 'A message has arrived for you. If it does not follow this result, end your turn now to receive it.'
    case 'stopped':
      return 'It was called off. Do not wait again unless you are asked to.'
    case 'handed_over':
      return 'This call cannot block any longer. End your turn now, and do not call wait again: Bide will wake you when the wait ends.'
  }
}

function stateOf(until: WaitCondition, met: boolean): string {
  if ('pid' in until) return `process ${until.pid} is ${met ? 'not' : 'still'} running`
  if ('port' in until) return `port ${until.port} is ${met ? 'open' : 'still closed'}`
  if ('file' in until) return `the file ${until.file} ${met ? 'exists' : 'is still not there'}`
  return `the condition (${describeCondition(until)}) is ${met ? 'met' : 'not met'}`
}

async function callCountdown(core: Core, caller: Caller, call: CallOf<'countdown_start'>): Promise<string> {
  const { callId } = caller
  const { reason, delayMs, command } = call
  const answer = await outcomeOf(core, caller, {
    event: { type: 'countdown.called', callId, reason, delayMs, command },
    isOpen: ({ countdown }) => countdown?.callId === callId,
    outcome: ({ countdownAnswer }) => (countdownAnswer?.callId === callId ? countdownAnswer : null),
  })
  if (!answer?.allowed) {
    throw new BideError('refused', `The countdown was not allowed, and nothing will run. ${answer?.text ?? ''}`.trim())
  }
  return `Allowed. Say what is about to happen and end your turn. The command runs ${delayMs / 1000} s after that, unless the user aborts it.`
}

async function scheduleWake(core: Core, { sessionId }: Caller, call: CallOf<'schedule_wake'>): Promise<string> {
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

const MAX_NAMES_SHOWN = 20

async function sendMessage(core: Core, caller: Caller, call: CallOf<'send_message'>): Promise<string> {
  const { sessionId: senderId, callId } = caller
  const { session, text, release } = call
  const sender = core.context(senderId)?.name ?? senderId
  const message = { type: 'agent.message', id: callId, text, senderId, sender, release } as const
  const sent = `Sent to ${session}. Any reply will reach you as a message, so do not poll for one.`
  const id = findSession(core, session)
  if (id === undefined) {
    if (await core.deliverElsewhere(session, message)) return sent
    throw new BideError('unknown_session', `There is no session "${session}". ${await others(core, senderId)}`)
  }
  if (id === senderId) {
    throw new BideError('refused', `${session} is your own session. To pause, use wait. ${await others(core, id)}`)
  }
  await core.dispatch(id, message)
  return sent
}

function findSession(core: Core, session: string): string | undefined {
  try {
    return core.resolve(session)
  } catch (error) {
    if (error instanceof BideError && error.code === 'unknown_session') return undefined
    throw error
  }
}

async function others(core: Core, senderId: string): Promise<string> {
  const { items, next } = await core.call('list', { limit: MAX_NAMES_SHOWN })
  const names = items
    .filter(({ id, status }) => id !== senderId && status !== 'archived')
    .map(({ name }) => JSON.stringify(name))
  if (names.length === 0) return 'No other session is open.'
  return `The ${next ? 'newest' : 'other'} sessions are ${names.join(', ')}.`
}

async function requestSettingChange(
  core: Core,
  { sessionId }: Caller,
  { name, value, reason }: CallOf<'request_setting_change'>,
): Promise<string> {
  const names = Object.keys(settingsSchema.shape)
  if (!names.includes(name)) {
    throw new BideError('invalid_setting', `${name} is not a setting. The settings are ${names.join(', ')}.`)
  }
  parseChange({ [name]: value }, [], await core.call('engines', {}))
  if (core.settings(sessionId).mutedCards.includes('approval')) {
    throw new BideError('refused', 'The user has muted approval cards, so none was raised. Ask in your reply instead.')
  }
  const change = `Set ${name} to ${spellOut(JSON.stringify(value))} for all of Bide`
  const text = `${change}? The agent's reason: ${spellOut(reason)}`
  const standing = core.context(sessionId)?.cards.find(({ id }) => id === 'approval')
  if (standing?.text !== text) {
    const card = { id: 'approval', kind: 'approval', text, change: { name, value } } as const
    await core.dispatch(sessionId, { type: 'card.raised', card })
  }
  const replaced = standing && standing.text !== text ? ' It replaces your earlier request.' : ''
  return `The user has been asked: "${change}?" Nothing changes unless they approve.${replaced}`
}

/** The engine has given up a call, so nothing may go on blocking for it. The session knows whether anything does. */
export async function cancelCall(core: Core, { sessionId, callId }: Caller): Promise<void> {
  await Promise.all([
    core.dispatch(sessionId, { type: 'wait.cancelled', callId }),
    core.dispatch(sessionId, { type: 'countdown.cancelled', callId }),
  ])
}

/** Resolves with what the agent reads. It rejects with an error that the agent can act on. */
export function runTool(core: Core, caller: Caller, call: ToolCall): Promise<string> {
  switch (call.tool) {
    case 'wait':
      return callWait(core, caller, call)
    case 'countdown_start':
      return callCountdown(core, caller, call)
    case 'send_message':
      return sendMessage(core, caller, call)
    case 'schedule_wake':
      return scheduleWake(core, caller, call)
    case 'request_setting_change':
      return requestSettingChange(core, caller, call)
  }
}
