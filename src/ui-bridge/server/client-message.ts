import { z } from 'zod'

export const requestId = z.union([z.int(), z.string().max(128)])

/** All that a client may send. The first message must be `hello`. */
export const clientMessage = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('hello'),
    token: z.string(),
    client: z.string().max(100).optional().describe('What the client calls itself.'),
    protocol: z.int().optional().describe('The version that the client needs. Left out, any will do.'),
  }),
  z.strictObject({
    type: z.literal('request'),
    id: requestId,
    method: z.string().max(100),
    params: z.record(z.string(), z.unknown()).optional(),
  }),
  z.strictObject({
    type: z.literal('subscribe'),
    id: requestId,
    after: z.int().min(0).optional().describe('The `seq` of the last event seen.'),
  }),
  z.strictObject({ type: z.literal('watchSteps'), id: requestId }),
  z.strictObject({ type: z.literal('cancel'), id: requestId.describe('That of a `subscribe` or `watchSteps`.') }),
  z.strictObject({ type: z.literal('ping') }),
])

export type ClientMessage = z.infer<typeof clientMessage>
