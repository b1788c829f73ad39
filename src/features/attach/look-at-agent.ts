import type { Core } from '../../actors/extension.js'
import { seemsRunning } from '../../io/engines/process/process-identity.js'
import { attachmentOf, watchedOf } from './attachment.js'
import { readScreen } from './read-screen.js'
import { readSavedTurn } from './saved-turn.js'
import { exitEvents } from './translate-hook.js'
import { translateScreen } from './translate-screen.js'

const LOOK_AT_WORK_MS = 2000
const LOOK_AT_REST_MS = 30_000

/** How soon a session's agent should be looked at. Undefined if it has none that runs. */
export function nextLookInMs(core: Core, id: string): number | undefined {
  const context = core.context(id)
  if (context?.control !== 'attached' || context.process.pid === null) return undefined
  const isAtWork = context.turn !== null || context.requests.length > 0
  return isAtWork && context.engine === 'claude' ? LOOK_AT_WORK_MS : LOOK_AT_REST_MS
}

/** Reports what no hook has: that the agent was killed, or what happened on Claude Code's screen. */
export async function lookAtAgent(core: Core, id: string): Promise<void> {
  const attachment = attachmentOf(core, id)
  const context = core.context(id)
  if (!attachment || context?.control !== 'attached' || context.process.pid === null) return
  const { process, transcript, turnBeganAt = 0 } = attachment
  if (!process || !seemsRunning(process)) {
    return core.report(id, exitEvents(context.turn ? 'turn' : context.hold ? 'wait' : undefined))
  }
  if (context.engine !== 'claude' || !transcript || !context.conversationId) return
  const screen = await readScreen(transcript, process.pid, context.conversationId)
  const session = watchedOf(context, attachment, core.clock.now())
  const events = screen ? translateScreen(screen, session, () => readSavedTurn(transcript, turnBeganAt)) : []
  if (events.length > 0) await core.report(id, events)
}
