import { messageOf } from '../../actors/contract/bide-error.js'
import type { Committed, Core, Extension } from '../../actors/extension.js'
import { serveLocalSocket } from '../../io/local-socket/serve-local-socket.js'
import { applyHook } from './apply-hook.js'
import { attachmentOf, forgetAttachment, sessionOf } from './attachment.js'
import { hookRequest } from './hook-request.js'
import { lookAtAgent, nextLookInMs } from './look-at-agent.js'
import { HOOK_SOCKET } from './send-hook.js'

const WAKE_IT = 'Its background job has ended, and it does not wake itself. Tell it to go on in its terminal.'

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

/** Hooks that wait behind a store that cannot commit. */
const MAX_QUEUED_HOOKS = 1000

/** Watches the sessions that people run in their own terminals, through the hooks of `bide hooks install`. */
export function attachMode(core: Core): Extension {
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
    const request = hookRequest.parse(input)
    const { hook_event_name: event, session_id: conversationId } = request.hook
    if (queued >= MAX_QUEUED_HOOKS) throw new Error(`${MAX_QUEUED_HOOKS} hooks are waiting already.`)
    const conversation = `${request.engine}:${conversationId}`
    const applied = inOrder(conversation, () =>
      applyHook(core, conversation, request).finally(() => lookLater(conversation)),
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
      stopListening = core.onCommit((committed) => callForWake(core, committed))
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
    writesFor: (id, view) => (view ? [] : forgetAttachment(core, id)),
  }
}
