import { z } from 'zod'

export const TOOL_SOCKET = 'tools'

const credential = z.string().min(1).max(200)
const callId = z.uuid()

/** What a shim asks of the supervisor. Shims outlive an upgrade, so no form may be changed or taken away. */
export const toolRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('instructions'), credential }),
  z.object({ type: z.literal('call'), credential, callId, tool: z.string(), args: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('cancel'), credential, callId }),
])

export type ToolRequest = z.infer<typeof toolRequest>
