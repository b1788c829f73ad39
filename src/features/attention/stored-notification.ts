import { z } from 'zod'
import type { Notification } from '../../machines/session/parts.js'

export const storedNotification: z.ZodType<Notification> = z.object({
  id: z.string(),
  sessionId: z.string(),
  sessionName: z.string(),
  level: z.enum(['news', 'demand']),
  about: z.enum([
    ...(['finished', 'question', 'permission', 'error', 'wait_timeout'] as const),
    ...(['session_update', 'long_wait', 'runaway', 'approval'] as const),
  ]),
  text: z.string(),
  origin: z.enum(['local', 'remote']),
})
