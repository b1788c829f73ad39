import type { Core } from '../../actors/extension.js'
import type { WaitEnding } from '../../machines/session/context.js'
import type { WaitCondition } from '../../machines/session/parts.js'
import { outcomeOf } from './outcome-of.js'
import type { Caller, CallOf } from './tool-call.js'

export async function callWait(core: Core, caller: Caller, call: CallOf<'wait'>): Promise<string> {
  const { callId } = caller
  const { reason, durationMs, until } = call
  const askedAt = core.clock.now()
  const result = await outcomeOf(core, caller, {
    event: { type: 'wait.called', callId, reason, durationMs, until },
    isOpen: ({ waitCall }) => waitCall?.callId === callId,
    outcome: ({ waitResult }) => (waitResult?.callId === callId ? waitResult : null),
  })
  const { ended, waitedMs } = result ?? { ended: 'stopped', waitedMs: core.clock.now() - askedAt }
  const waited = `Waited ${Number((waitedMs / 1000).toFixed(1))} s.`
  return `${ended === 'handed_over' ? 'The wait goes on.' : `Wait ended: ${ended}.`} ${waited} ${advice(ended, until)}`
}

function advice(ended: WaitEnding, until: WaitCondition | null): string {
  switch (ended) {
    case 'elapsed':
      return until ? `The time is up, and ${stateOf(until, false)}.` : 'The time is up.'
    case 'condition':
      return until ? `Now ${stateOf(until, true)}.` : 'It is met.'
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
  return `the file ${until.file} ${met ? 'exists' : 'is still not there'}`
}
