import { z } from 'zod'
import type { Write } from '../../actors/contract/ports.js'
import type { Core } from '../../actors/extension.js'
import { readJson } from '../../detect/read-json.js'
import { identitySchema } from '../../io/engines/process/process-identity.js'
import type { Session } from '../../machines/session/modes.js'
import { hookRequest } from './hook-request.js'
import type { Watched } from './translate-hook.js'

const attachmentSchema = z.object({
  conversation: z.string(),
  instructed: z.boolean(),
  /** In a container the agent can be process 1. */
  process: identitySchema.extend({ pid: z.int() }).optional(),
  crons: hookRequest.shape.hook.shape.session_crons,
  calls: z.array(z.object({ id: z.string(), requestId: z.string(), ended: z.boolean() })).optional(),
  /** The path of the agent's own transcript. */
  transcript: z.string().optional(),
  turnBeganAt: z.number().optional(),
  /** The end of its last reply, or of the one that it is held on. */
  reply: z.string().optional(),
})

/** What attach mode keeps of a session, beside its chart. */
export type Attachment = z.infer<typeof attachmentSchema>

const sessionKey = (conversation: string): string[] => ['attach', 'conversation', conversation]
const attachmentKey = (id: string): string[] => ['attach', 'session', id]

export function attachmentOf(core: Core, id: string): Attachment | undefined {
  return readJson(attachmentSchema, core.store.get(attachmentKey(id)))
}

export function sessionOf(core: Core, conversation: string): string | undefined {
  return core.store.get(sessionKey(conversation))
}

export async function saveAttachment(core: Core, id: string, attachment: Attachment): Promise<void> {
  const value = JSON.stringify(attachment)
  if (value === core.store.get(attachmentKey(id))) return
  await core.store.commit([
    { key: attachmentKey(id), value },
    { key: sessionKey(attachment.conversation), value: id },
  ])
}

export function forgetAttachment(core: Core, id: string): Write[] {
  const gone = attachmentOf(core, id)
  return gone ? [attachmentKey(id), sessionKey(gone.conversation)].map((key) => ({ key, value: null })) : []
}

export function watchedOf(context: Session, attachment: Attachment, now: number): Watched {
  return {
    now,
    inTurn: context.turn !== null,
    turnBeganAt: context.turn ? attachment.turnBeganAt : undefined,
    requests: context.requests,
    tools: context.openTools.filter(({ aside }) => !aside).map(({ id }) => id),
    jobs: context.jobs.filter(({ found }) => !found).map(({ id }) => id),
    crons: attachment.crons ?? [],
    calls: attachment.calls ?? [],
    heldOn: (context.hold ?? context.turn?.interruptedHold)?.kind === 'keep_alive' ? attachment.reply : undefined,
  }
}
