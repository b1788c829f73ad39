import { z } from 'zod'
import { messageOf } from '../actors/contract/bide-error.js'
import type { EngineCapabilities, EngineEvent } from '../actors/contract/engine.js'
import type { Committed, Core, Extension } from '../actors/core.js'
import { hookRequest, type HookRequest } from '../io/attach/hook-request.js'
import { recentCalls } from '../io/attach/hook-tools.js'
import { HOOK_SOCKET } from '../io/attach/send-hook.js'
import { exitEvents, translateHook } from '../io/attach/translate-hook.js'
import { identify, identitySchema, seemsRunning } from '../io/engines/process/process-identity.js'
import { serveLocalSocket } from '../io/local-socket/serve-local-socket.js'

/** An agent that is killed runs no hook, so its process is looked for. */
const LOOK_FOR_EXITS_MS = 30_000
/** Hooks that wait behind a store that cannot commit. */
const MAX_QUEUED_HOOKS = 1000

const WAKE_IT = 'Its background job has ended, and it does not wake itself. Tell it to go on in its terminal.'

const attachment = z.object({
  conversation: z.string(),
  instructed: z.boolean(),
  /** In a container the agent can be process 1. */
  process: identitySchema.extend({ pid: z.int() }).optional(),
  crons: hookRequest.shape.hook.shape.session_crons,
  calls: z.array(z.object({ id: z.string(), requestId: z.string(), ended: z.boolean() })).optional(),
})

type Attachment = z.infer<typeof attachment>

const sessionKey = (conversation: string): string[] => ['attach', 'conversation', conversation]
const attachmentKey = (id: string): string[] => ['attach', 'session', id]

/** Watches the sessions that people run in their own terminals, through the hooks of `bide hooks install`. */
export function attachMode(core: Core): Extension {
  const queues = new Map<string, Promise<unknown>>()
  let queued = 0
  let server: { close(): Promise<void> } | undefined
  let cancelLook: (() => void) | undefined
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
    const request = hookRequest.parse(input)
    const { hook_event_name: event, session_id: conversationId } = request.hook
    if (queued >= MAX_QUEUED_HOOKS) throw new Error(`${MAX_QUEUED_HOOKS} hooks are waiting already.`)
    const conversation = `${request.engine}:${conversationId}`
    const applied = inOrder(conversation, () => apply(core, conversation, request).finally(lookLater))
    // Only these two can be answered with instructions. The agent need not wait for the commit of any other.
    return event === 'SessionStart' || event === 'UserPromptSubmit' ? applied : undefined
  }

  function lookLater(): void {
    if (server) cancelLook ??= core.clock.at(core.clock.now() + LOOK_FOR_EXITS_MS, lookForExits)
  }

  function lookForExits(): void {
    cancelLook = undefined
    for (const id of core.tagged('live')) {
      const { conversation } = attachmentOf(core, id) ?? {}
      if (conversation) void inOrder(conversation, () => noteExit(core, id).finally(lookLater))
    }
  }

  return {
    async start() {
      stopListening = core.onCommit((committed) => callForWake(core, committed))
      try {
        server = await serveLocalSocket({ dataDir: core.dataDir, name: HOOK_SOCKET }, handle)
        lookForExits()
      } catch (error) {
        core.problem(`Attach mode is off, because its socket cannot be opened: ${messageOf(error)}`)
      }
    },
    async close() {
      await server?.close()
      server = undefined
      cancelLook?.()
      stopListening?.()
    },
    writesFor(id, view) {
      const gone = view ? undefined : attachmentOf(core, id)
      return gone ? [attachmentKey(id), sessionKey(gone.conversation)].map((key) => ({ key, value: null })) : []
    },
  }
}

/** Resolves with the standing instructions if the agent should be given them now. */
async function apply(core: Core, conversation: string, request: HookRequest): Promise<string | undefined> {
  const { engine, pid, hook } = request
  const id = await sessionFor(core, conversation, request)
  const context = id && core.context(id)
  if (!context || context.control !== 'attached') return undefined
  const before = attachmentOf(core, id) ?? { conversation, instructed: false }
  const event = hook.hook_event_name
  // A compaction drops what a hook added. A prompt makes up for a start at which Bide was down.
  const instruct =
    event === 'SessionStart'
      ? !before.instructed || hook.source === 'compact'
      : event === 'UserPromptSubmit' && !before.instructed
  const isNewProcess = context.process.pid !== pid || !before.process
  const after: Attachment = {
    conversation,
    instructed: before.instructed || instruct,
    process: isNewProcess ? identify(pid) : before.process,
    crons: hook.session_crons ?? before.crons,
    calls: recentCalls(before.calls ?? [], hook),
  }
  if (JSON.stringify(after) !== core.store.get(attachmentKey(id))) {
    await core.store.commit([
      { key: attachmentKey(id), value: JSON.stringify(after) },
      { key: sessionKey(conversation), value: id },
    ])
  }
  const started: EngineEvent[] = [
    { type: 'process.started', pid },
    { type: 'ready', capabilities: capabilitiesOf(engine) },
  ]
  const events = translateHook(hook, {
    now: core.clock.now(),
    inTurn: context.turn !== null,
    requests: context.requests.map((open) => open.id),
    tools: context.openTools.filter(({ aside }) => !aside).map((tool) => tool.id),
    jobs: context.jobs.filter(({ found }) => !found).map((job) => job.id),
    crons: before.crons ?? [],
    calls: before.calls ?? [],
  })
  await core.report(id, isNewProcess ? [...started, ...events] : events)
  return instruct ? core.launch(id).instructions : undefined
}

async function sessionFor(
  core: Core,
  conversation: string,
  { engine, pid, hook }: HookRequest,
): Promise<string | undefined> {
  const { session_id: conversationId, cwd, source, hook_event_name: event } = hook
  const known = core.store.get(sessionKey(conversation))
  if (known && core.context(known)) return known
  if (event === 'SessionEnd') return undefined
  // In `bide takeover`, or resumed by hand, a conversation of Bide's own runs the hooks too.
  const isFresh = event === 'SessionStart' && (source === 'startup' || source === 'clear')
  const own = isFresh
    ? undefined
    : [...core.tagged('all')].find((id) => core.context(id)?.conversationId === conversationId)
  if (!own) return core.createAttached({ engine, cwd, conversationId, pid })
  await core.store.commit([
    { key: attachmentKey(own), value: JSON.stringify({ conversation, instructed: false }) },
    { key: sessionKey(conversation), value: own },
  ])
  return own
}

/** Bide cannot wake an attached agent, so the user hears when one that cannot wake itself has nothing left to wait for. */
function callForWake(core: Core, { events, context }: Committed): void {
  const { id, control, capabilities, hold, jobs, cards } = context
  if (control !== 'attached' || capabilities.wakesItself) return
  const saw = (type: string): boolean => events.some((event) => event.type === type)
  const stands = cards.find(({ text }) => text === WAKE_IT)
  if (stands && saw('user.typed')) {
    core.dispatch(id, { type: 'card.cleared', id: stands.id }).catch((error) => core.problem(messageOf(error)))
  } else if (hold && saw('job.ended') && jobs.every(({ service }) => service)) {
    void core.report(id, [{ type: 'notice', text: WAKE_IT, card: true }])
  }
}

async function noteExit(core: Core, id: string): Promise<void> {
  const { process } = attachmentOf(core, id) ?? {}
  const context = core.context(id)
  if (context?.control !== 'attached' || context.process.pid === null || (process && seemsRunning(process))) return
  await core.report(id, exitEvents(context.turn !== null))
}

function attachmentOf(core: Core, id: string): Attachment | undefined {
  return attachment.safeParse(JSON.parse(core.store.get(attachmentKey(id)) ?? 'null')).data
}

function capabilitiesOf(engine: HookRequest['engine']): EngineCapabilities {
  const isClaude = engine === 'claude'
  return {
    inputDuringTurn: false,
    wakesItself: isClaude,
    jobEvents: isClaude,
    resume: false,
    cost: false,
    denialText: false,
  }
}
