import type { Core } from '../../actors/extension.js'
import type { SessionContext } from '../../machines/session/context.js'
import type { SessionEvent } from '../../machines/session/events.js'
import type { Caller } from './tool-call.js'

interface BlockingCall<Outcome> {
  event: SessionEvent
  isOpen(context: SessionContext): boolean
  outcome(context: SessionContext): Outcome | null
}

/**
 * Opens a call that blocks, unless the session already knows it, and resolves with its outcome: null if the session
 * dropped it without one. All that it knows is in the session, so it picks a call up after a restart.
 */
export function outcomeOf<Outcome>(core: Core, caller: Caller, call: BlockingCall<Outcome>): Promise<Outcome | null> {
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
