import { z } from 'zod'
import {
  EVENT_NAME,
  EVENT_NAME_RULE,
  isWebAddress,
  type WaitCondition,
  WEB_ADDRESS_RULE,
} from '../../detect/wait-condition.js'

/** The agent reads less of it than this. The rest of the room is for a webhook's whole payload. */
export const MAX_EVENT_BYTES = 64 * 1024

const filled = (max: number): z.ZodString =>
  z
    .string()
    .max(max, `must be ${max} characters at most`)
    .regex(/\S/, 'must not be empty')
    .refine((text) => !text.includes('\0'), 'must be free of NUL')

export const eventText = z
  .string()
  .max(MAX_EVENT_BYTES, `must be ${MAX_EVENT_BYTES} characters at most`)
  .regex(/\S/, 'must not be empty')

export const eventName = z.string().regex(EVENT_NAME, `must be ${EVENT_NAME_RULE}`)

/** What the user can have a session woken on. */
export const wakeCondition = z.union([
  z.strictObject({ command: filled(4000), everySeconds: z.number().min(1).max(86_400).optional() }),
  z.strictObject({ url: filled(2000).refine(isWebAddress, `must be ${WEB_ADDRESS_RULE}`) }),
  z.strictObject({ checks: filled(200) }),
])

/** One thing that is watched for a session. */
export interface WatchView {
  id: string
  /** The agent's `wait`, or the user's `wake`. */
  by: 'agent' | 'user'
  until: WaitCondition
  /** Finishes the sentence "It waits until …". */
  what: string
  /** What the last look found. */
  seen: string | null
  lookedAt: number | null
  /** Null during a look, and for what is noticed as it happens. */
  nextLookAt: number | null
  /** The id of the actor that looks, for `history`. Sessions that watch the same thing have the same. */
  actor: string | null
}
