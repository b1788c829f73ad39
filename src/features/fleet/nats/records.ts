import { z } from 'zod'
import { STATUSES } from '../../../actors/contract/params.js'
import type { SessionView } from '../../../actors/contract/views.js'

const shortText = z.string().regex(/^[^\0]{1,200}$/u)

/** What the fleet itself reads of a view. The rest is passed on as its owner wrote it, which may be a newer Bide. */
const viewParts = z.looseObject({
  id: shortText,
  name: shortText,
  createdAt: z.number(),
  updatedAt: z.number(),
  rowCount: z.number(),
  status: z.enum(STATUSES),
  inbox: z.looseObject({ text: z.string() }).nullable(),
  cards: z.array(z.looseObject({})),
  next: z.array(z.looseObject({})),
})
export const sessionView = z.custom<SessionView>((value) => viewParts.safeParse(value).success)

/** A session, under `HOST.ID` in the sessions bucket. */
export const summary = z.object({
  view: sessionView,
  /** The view was too large for one message, and its owner has it whole. */
  isCut: z.boolean(),
  version: z.string(),
  /** The rows that were written since the version `after`. Null if they are not known. */
  change: z.object({ after: z.string().nullable(), rows: z.array(z.int()) }).nullable(),
})
export type Summary = z.infer<typeof summary>

/** A heartbeat, under its host's name in the hosts bucket. `folder` tells two hosts of one name apart. */
export const beat = z.object({ folder: z.string(), everyMs: z.number().positive() })
export type Beat = z.infer<typeof beat>

/** What has become of a job, under its id in the tickets bucket. Each change names the revision that it replaces. */
export const ticket = z.discriminatedUnion('state', [
  z.object({ state: z.literal('queued'), view: sessionView }),
  z.object({ state: z.literal('claimed'), view: sessionView, host: z.string() }),
  z.object({ state: z.literal('started'), host: z.string(), session: z.string() }),
  z.object({ state: z.literal('failed'), view: sessionView, code: z.string(), message: z.string() }),
  z.object({ state: z.literal('withdrawn') }),
])
export type Ticket = z.infer<typeof ticket>

/** Undefined if the text is not such a record. */
export function readRecord<Value>(schema: z.ZodType<Value>, text: string | undefined): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(text ?? '')).data
  } catch {
    return undefined
  }
}
