import { z } from 'zod'
import { EVENT_NAME, EVENT_NAME_RULE, isWebAddress, WEB_ADDRESS_RULE } from '../../detect/wait-condition.js'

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
