import { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import { MAX_MESSAGE_BYTES, type RequestId } from '../protocol.js'

const requestId = z.union([z.int(), z.string().max(128)])

/** All that a client may send. The first message must be `hello`. @public The bridge's schema is made from it. */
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

/** No action's argument is half as deep, and what walks a value by recursion must not overflow the stack. */
const MAX_DEPTH = 32

const withId = z.object({ id: requestId })

export type Reading = { message: ClientMessage } | { id: RequestId | null; error: BideError }

/** Parses one frame of a client, and never throws. */
export function readMessage(frame: Buffer): Reading {
  if (frame.length > MAX_MESSAGE_BYTES) {
    return { id: null, error: new BideError('too_large', 'The message is over 4 MB; send a shorter one.') }
  }
  if (isTooDeep(frame)) return refusal(null, `The message is nested more than ${MAX_DEPTH} deep`)
  let value: unknown
  try {
    value = JSON.parse(frame.toString())
  } catch {
    return refusal(null, 'The message is not JSON')
  }
  const parsed = clientMessage.safeParse(value)
  if (parsed.success) return { message: parsed.data }
  const [issue] = parsed.error.issues
  const cause = `${issue?.path.join('.') || 'message'}: ${issue?.message}`.slice(0, 200)
  return refusal(withId.safeParse(value).data?.id ?? null, `The message has the wrong shape (${cause})`)
}

function refusal(id: RequestId | null, cause: string): Reading {
  return { id, error: new BideError('bad_request', `${cause}; docs/bridge.md describes the protocol.`) }
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}')

function isTooDeep(frame: Buffer): boolean {
  let depth = 0
  let inString = false
  for (let index = 0; index < frame.length; index++) {
    const byte = frame[index]
    if (byte === QUOTE) inString = !inString
    else if (inString) index += byte === BACKSLASH ? 1 : 0
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--
    else if ((byte === OPEN_LIST || byte === OPEN_OBJECT) && ++depth > MAX_DEPTH) return true
  }
  return false
}
