import { messageOf } from '../../actors/contract/bide-error.js'
import { type EngineEvent, NO_CAPABILITIES } from '../../actors/contract/engine.js'
import type { Ownership } from '../../actors/contract/ports.js'
import type { Committed, Core, Extension } from '../../actors/extension.js'
import { identify } from '../../io/engines/process/process-identity.js'
import { serveLocalSocket } from '../../io/local-socket/serve-local-socket.js'
import { attachmentOf, forgetAttachment, saveAttachment, sessionOf, watchedOf } from './attachment.js'
import { type Hook, hookRequest, type HookRequest, markedRequest } from './hook-request.js'
import { recentCalls } from './hook-tools.js'
import { lookAtAgent, nextLookInMs } from './look-at-agent.js'
import { readSavedTurn } from './saved-turn.js'
import { HOOK_SOCKET } from './send-hook.js'
import { translateHook, type Watched } from './translate-hook.js'

const KEPT_REPLY_CHARS = 2000

/** Resolves with the standing instructions if the agent should be given them now. */
async function applyHook(core: Core, conversation: string, request: HookRequest): Promise<string | undefined> {
  const { engine, pid, hook } = request
  const id = await sessionFor(core, conversation, request)
  const context = id && core.context(id)
  if (!context || !context.is('attached')) return undefined
  const before = attachmentOf(core, id) ?? { conversation, instructed: false }
  const isClaude = engine === 'claude'
  const transcript = hook.transcript_path ?? before.transcript
  const session = watchedOf(context, before, core.clock.now())
  const events = translateHook(withLastWords(request, transcript, session), session)
  const beginsTurn = events.some(({ type }) => type === 'user.typed' || (type === 'turn.started' && !session.inTurn))
  const said = hook.hook_event_name === 'Stop' ? hook.last_assistant_message : undefined
  const instruct = needsInstructions(hook, before.instructed)
  const isNewProcess = context.enginePid !== pid || !before.process
  await saveAttachment(core, id, {
    conversation,
    instructed: before.instructed || instruct,
    process: isNewProcess ? identify(pid) : before.process,
    crons: hook.session_crons ?? before.crons,
    calls: recentCalls(session.calls, hook),
    transcript,
    turnBeganAt: beginsTurn ? session.now : before.turnBeganAt,
    reply: (hook.stop_hook_active && session.heldOn) || (said?.slice(-KEPT_REPLY_CHARS) ?? before.reply),
  })
  const started: EngineEvent[] = [
    { type: 'process.started', pid },
    {
      type: 'ready',
      capabilities: { ...NO_CAPABILITIES, wakesItself: isClaude, jobEvents: isClaude, namesCommands: true },
    },
  ]
  await core.report(id, isNewProcess ? [...started, ...events] : events)
  return instruct ? core.launch(id).instructions : undefined
}

/** A compaction drops what a hook added. A prompt makes up for a start at which Bide was down. */
function needsInstructions({ hook_event_name: event, source }: Hook, instructed: boolean): boolean {
  if (event === 'SessionStart') return !instructed || source === 'compact'
  return event === 'UserPromptSubmit' && !instructed
}

/**
 * A Stop can leave out what asks: it has no text if the agent asked, called a tool and said no more, and Codex's plan
 * mode takes the plan out of it.
 */
function withLastWords({ engine, hook }: HookRequest, transcript: string | undefined, { turnBeganAt }: Watched): Hook {
  if (hook.hook_event_name !== 'Stop' || transcript === undefined || turnBeganAt === undefined) return hook
  const isMute = !hook.last_assistant_message?.trim()
  const saved = isMute || engine === 'codex' ? readSavedTurn(transcript, turnBeganAt)?.text : undefined
  return isMute || saved?.includes('<proposed_plan>') ? { ...hook, last_assistant_message: saved } : hook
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

const WAKE_IT = 'Its background job has ended, and it does not wake itself. Tell it to go on in its terminal.'

/** Bide cannot wake an attached agent, so the user hears when one that cannot wake itself has nothing left to wait for. */
function callForWake(core: Core, { events, context }: Committed, toldOf: Map<string, string>): void {
  const { id, capabilities, hold, jobs, cards } = context
  if (!context.is('attached') || capabilities.wakesItself) return
  const ended = events.findLast((event) => event.type === 'job.ended')
  const stands = cards.find(({ text }) => text === WAKE_IT)
  if (stands && events.some(({ type }) => type === 'user.typed')) {
    core.dispatch(id, { type: 'card.cleared', id: stands.id }).catch((error) => core.problem(messageOf(error)))
  } else if (hold && ended && toldOf.get(id) !== ended.id && jobs.every(({ service }) => service)) {
    // Two readings of the process table can report one end.
    toldOf.set(id, ended.id)
    void core.report(id, [{ type: 'notice', text: WAKE_IT, card: true }])
  }
}

/** Hooks that wait behind a store that cannot commit. */
const MAX_QUEUED_HOOKS = 1000

/** Watches the sessions that people run in their own terminals, through the hooks of `bide hooks install`. */
export function attachMode(core: Core, ownership: Ownership): Extension {
  /** By session, the last job whose end called the user. */
  const toldOf = new Map<string, string>()
  const queues = new Map<string, Promise<unknown>>()
  const looks = new Map<string, { dueAt: number; cancel(): void }>()
  let queued = 0
  let server: { close(): Promise<void> } | undefined
  let stopListening: (() => void) | undefined

  /** A conversation's hooks are applied in order, each to the session as the one before left it. */
  function inOrder<Result>(conversation: string, work: () => Promise<Result>): Promise<Result | undefined> {
    queued++
    const done = (queues.get(conversation) ?? Promise.resolve())
      .then(() => (server ? work() : undefined))
      .catch((error) => void core.problem(`A hook of ${conversation} was lost: ${messageOf(error)}`))
      .finally(() => {
        queued--
        if (queues.get(conversation) === done) queues.delete(conversation)
      })
    queues.set(conversation, done)
    return core.track(done)
  }

  function handle(input: unknown): Promise<string | undefined> | undefined {
    const { marker, marked } = markedRequest.safeParse(input).data ?? {}
    const request = marked ?? hookRequest.parse(input)
    if (marker !== undefined && core.context(marker)?.enginePid === request.pid) return undefined
    const { hook_event_name: event, session_id: conversationId } = request.hook
    if (queued >= MAX_QUEUED_HOOKS) throw new Error(`${MAX_QUEUED_HOOKS} hooks are waiting already.`)
    const conversation = `${request.engine}:${conversationId}`
    // Asked at once, since a process that has ended can no longer be placed.
    const isUsers =
      marker === undefined ||
      sessionOf(core, conversation) !== undefined ||
      ownership.onlyInherits(request.pid, marker).catch(() => true)
    const applied = inOrder(conversation, async () =>
      (await isUsers) ? applyHook(core, conversation, request).finally(() => lookLater(conversation)) : undefined,
    )
    // Only these two can be answered with instructions. The agent need not wait for the commit of any other.
    return event === 'SessionStart' || event === 'UserPromptSubmit' ? applied : undefined
  }

  function lookLater(conversation: string): void {
    const id = sessionOf(core, conversation)
    const inMs = id === undefined ? undefined : nextLookInMs(core, id)
    if (!server || id === undefined || inMs === undefined) return
    const dueAt = core.clock.now() + inMs
    const planned = looks.get(id)
    if (planned && planned.dueAt <= dueAt) return
    planned?.cancel()
    looks.set(id, { dueAt, cancel: core.clock.at(dueAt, () => look(id)) })
  }

  async function look(id: string): Promise<void> {
    looks.delete(id)
    const { conversation } = attachmentOf(core, id) ?? {}
    if (conversation) await inOrder(conversation, () => lookAtAgent(core, id).finally(() => lookLater(conversation)))
  }

  return {
    async start() {
      stopListening = core.onCommit((committed) => callForWake(core, committed, toldOf))
      try {
        server = await serveLocalSocket({ dataDir: core.dataDir, name: HOOK_SOCKET }, handle)
        for (const id of core.tagged('live')) void look(id)
      } catch (error) {
        core.problem(`Attach mode is off, because its socket cannot be opened: ${messageOf(error)}`)
      }
    },
    async close() {
      await server?.close()
      server = undefined
      for (const { cancel } of looks.values()) cancel()
      stopListening?.()
    },
    erasing: (id) => forgetAttachment(core, id),
  }
}
