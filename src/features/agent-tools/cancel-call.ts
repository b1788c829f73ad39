import type { Core } from '../../actors/extension.js'
import type { Caller } from './tool-call.js'

/** The engine has given up a call, so nothing may go on blocking for it. The session knows whether anything does. */
export async function cancelCall(core: Core, { sessionId, callId }: Caller): Promise<void> {
  await Promise.all([
    core.dispatch(sessionId, { type: 'wait.cancelled', callId }),
    core.dispatch(sessionId, { type: 'countdown.cancelled', callId }),
  ])
}
