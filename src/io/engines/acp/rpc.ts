import { z } from 'zod'
import type { Link } from './dialect.js'

/** A field that an agent may leave out or get wrong without spoiling the rest of its message. */
export function lenient<Value>(schema: z.ZodType<Value>): z.ZodOptional<z.ZodType<Value | undefined>> {
  return schema.optional().catch(undefined).optional()
}

const errorSchema = z.union([
  z.object({ code: lenient(z.number()), message: lenient(z.string()), data: z.unknown().optional() }),
  z.string().transform((message) => ({ code: undefined, message, data: undefined })),
])

export const envelopeSchema = z.object({
  id: lenient(z.union([z.string(), z.number()])),
  method: lenient(z.string()),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: errorSchema.nullish(),
})

export type Envelope = z.infer<typeof envelopeSchema>
export type RpcError = z.infer<typeof errorSchema>

/**
 * Sends a request, and returns its id. The ids are counted in the stored state: the SDK's connection starts again at
 * 0, and drops the response to a prompt that was sent before a restart.
 */
export function callAgent({ state, wire }: Link, method: string, params: object): number {
  const id = ++state.lastRpcId
  wire.write({ jsonrpc: '2.0', id, method, params })
  return id
}
