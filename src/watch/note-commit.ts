import type { Committed, Core } from '../actors/extension.js'
import type { SessionContext } from '../machines/session/context.js'
import type { CommandTracker } from './command-tracker.js'

/** These engines report the text of every shell command. Of any other agent that cannot be assumed. */
const NAMES_COMMANDS = ['claude', 'codex', 'gemini', 'opencode']

/** Tells the tracker of a session's engine process. */
export function noteEngine(core: Core, tracker: CommandTracker, session: SessionContext, pid: number): Promise<void> {
  const isAttached = session.control === 'attached'
  const toolServer = isAttached ? undefined : core.launch(session.id).toolServer
  return tracker.engineStarted({
    sessionId: session.id,
    pid,
    attachedTo: isAttached ? (session.conversationId ?? session.id) : null,
    namesCommands: NAMES_COMMANDS.includes(session.engine),
    toolServer: toolServer ? [toolServer.command, ...toolServer.args] : [],
  })
}

/**
 * Tells the tracker when a commit's tool calls began and ended. `earliest` is the earliest that they can have begun,
 * which is long ago for what an engine wrote while no supervisor ran. True if a call ended.
 */
export function noteCalls(tracker: CommandTracker, { events, context }: Committed, earliest: number): boolean {
  const now = tracker.now()
  let hasCallEnded = false
  for (const event of events) {
    if (['ready', 'tool.started', 'turn.started', 'message.read', 'text'].includes(event.type)) {
      tracker.engineReady(context.id, Math.min(now, earliest))
    }
    if (event.type === 'tool.started') {
      tracker.callStarted(context.id, {
        id: event.id,
        title: event.summary,
        command: event.command ?? null,
        from: earliest,
      })
    }
    if (event.type === 'tool.ended') hasCallEnded = tracker.callEnded(context.id, now, event.id) || hasCallEnded
  }
  if (context.turn === null) {
    tracker.callEnded(context.id, now)
  }
  return hasCallEnded
}
