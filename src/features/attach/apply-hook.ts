import type { EngineEvent } from '../../actors/contract/engine.js'
import { NO_CAPABILITIES } from '../../actors/contract/no-capabilities.js'
import type { Core } from '../../actors/extension.js'
import { identify } from '../../io/engines/process/process-identity.js'
import { attachmentOf, saveAttachment, sessionOf, watchedOf } from './attachment.js'
import type { Hook, HookRequest } from './hook-request.js'
import { recentCalls } from './hook-tools.js'
import { readSavedTurn } from './saved-turn.js'
import { translateHook, type Watched } from './translate-hook.js'

/** Resolves with the standing instructions if the agent should be given them now. */
export async function applyHook(core: Core, conversation: string, request: HookRequest): Promise<string | undefined> {
  const { engine, pid, hook } = request
  const id = await sessionFor(core, conversation, request)
  const context = id && core.context(id)
  if (!context || context.control !== 'attached') return undefined
  const before = attachmentOf(core, id) ?? { conversation, instructed: false }
  const isClaude = engine === 'claude'
  const transcript = hook.transcript_path ?? before.transcript
  const session = watchedOf(context, before, core.clock.now())
  const events = translateHook(withLastWords(hook, transcript, session), session)
  const beginsTurn = events.some(({ type }) => type === 'user.typed' || (type === 'turn.started' && !session.inTurn))
  const instruct = needsInstructions(hook, before.instructed)
  const isNewProcess = context.process.pid !== pid || !before.process
  await saveAttachment(core, id, {
    conversation,
    instructed: before.instructed || instruct,
    process: isNewProcess ? identify(pid) : before.process,
    crons: hook.session_crons ?? before.crons,
    calls: recentCalls(session.calls, hook),
    transcript,
    turnBeganAt: beginsTurn ? session.now : before.turnBeganAt,
  })
  const started: EngineEvent[] = [
    { type: 'process.started', pid },
    { type: 'ready', capabilities: { ...NO_CAPABILITIES, wakesItself: isClaude, jobEvents: isClaude } },
  ]
  await core.report(id, isNewProcess ? [...started, ...events] : events)
  return instruct ? core.launch(id).instructions : undefined
}

/** A compaction drops what a hook added. A prompt makes up for a start at which Bide was down. */
function needsInstructions({ hook_event_name: event, source }: Hook, instructed: boolean): boolean {
  if (event === 'SessionStart') return !instructed || source === 'compact'
  return event === 'UserPromptSubmit' && !instructed
}

/** An agent that asks, calls a tool and then says no more has a Stop with no text, which would hide its question. */
function withLastWords(hook: Hook, transcript: string | undefined, { turnBeganAt }: Watched): Hook {
  const isMute = hook.hook_event_name === 'Stop' && !hook.last_assistant_message?.trim()
  if (!isMute || transcript === undefined || turnBeganAt === undefined) return hook
  return { ...hook, last_assistant_message: readSavedTurn(transcript, turnBeganAt)?.text }
}

async function sessionFor(
  core: Core,
  conversation: string,
  { engine, pid, hook }: HookRequest,
): Promise<string | undefined> {
  const { session_id: conversationId, cwd, source, hook_event_name: event } = hook
  const known = sessionOf(core, conversation)
  if (known && core.context(known)) return known
  if (event === 'SessionEnd') return undefined
  // In `bide takeover`, or resumed by hand, a conversation of Bide's own runs the hooks too.
  const isFresh = event === 'SessionStart' && (source === 'startup' || source === 'clear')
  const own = isFresh
    ? undefined
    : [...core.tagged('all')].find((id) => core.context(id)?.conversationId === conversationId)
  if (!own) return core.createAttached({ engine, cwd, conversationId, pid })
  await saveAttachment(core, own, { conversation, instructed: false })
  return own
}
