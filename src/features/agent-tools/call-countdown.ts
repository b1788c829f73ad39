import { BideError } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import { outcomeOf } from './outcome-of.js'
import type { Caller, CallOf } from './tool-call.js'

export async function callCountdown(core: Core, caller: Caller, call: CallOf<'countdown_start'>): Promise<string> {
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
