import { z } from 'zod'
import { identitySchema } from './process-identity.js'

/** All that a later supervisor needs to pick up a process. */
export const checkpointSchema = z.object({
  format: z.literal(1),
  runId: z.string().regex(/^[\w-]+$/),
  identity: identitySchema,
  /** Where the first line that was not yet translated begins. */
  offset: z.number(),
  /** How many lines were ever queued for the engine, and the last of them, which may not be written yet. */
  queued: z.number(),
  outbox: z.array(z.string()),
  /** The latest messages that this process was given. */
  given: z.array(z.object({ id: z.string(), read: z.boolean() })),
  inTurn: z.boolean(),
  /** When a turn that was cancelled must have ended. */
  cancelDueAt: z.number().optional(),
  state: z.unknown(),
})

export type Checkpoint = z.infer<typeof checkpointSchema>
