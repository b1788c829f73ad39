import { z } from 'zod'
import { goalState } from '../goal.js'

const images = z.array(z.object({ path: z.string(), mediaType: z.string() })).optional()

/** `sentAs` is the id of the prompt in which it was sent in vain. */
const message = z.object({ id: z.string(), text: z.string(), images, sentAs: z.number().optional() })

const prompt = z.object({
  rpcId: z.number(),
  messageId: z.string(),
  /** `joining` was sent into a turn under way, and is `offered` once the agent has begun a step that includes it. */
  stage: z.enum(['joining', 'offered', 'read']),
  joined: z.boolean(),
  /** Kept until it is read, since the turn may end or fail before that. */
  text: z.string(),
  images,
  /** It carries the standing instructions. */
  instructs: z.boolean(),
})

const tool = z.object({
  id: z.string(),
  /** The agent's name for the tool, or else the call's first title. */
  name: z.string(),
  title: z.string(),
  kind: z.string().optional(),
  command: z.string().optional(),
  /** How much of a very long command was cut off. */
  unseenChars: z.number().optional(),
  folder: z.string().optional(),
  diff: z.string().optional(),
})

/** Where one agent process stands in the protocol. */
export const acpStateSchema = z.object({
  lastRpcId: z.number(),
  /** The request of the handshake that is still open. */
  handshake: z.object({ rpcId: z.number(), step: z.enum(['initialize', 'restore', 'new', 'model']) }).nullable(),
  offers: z.object({
    restore: z.enum(['session/resume', 'session/load']).nullable(),
    systemPrompt: z.boolean(),
    images: z.boolean().optional(),
    /** It takes MCP servers over HTTP, and some such agents take no other. */
    http: z.boolean().optional(),
  }),
  /** How to log in, in the agent's own words. */
  loginHint: z.string(),
  sessionId: z.string().nullable(),
  /** A digest of the standing instructions that the conversation has been given in a prompt. */
  instructed: z.string().nullable(),
  commands: z.array(z.string()).optional(),
  prompted: z.boolean(),
  /** The prompts that have no response yet. The turn ends with the last of them. */
  prompts: z.array(prompt),
  /** A call has left a job, so the response to the prompt may wait for that. */
  hasJob: z.boolean().optional(),
  /** A prompt whose turn Bide has ended, since only a job keeps it open. */
  lingering: z.number().optional(),
  /** The messages that wait for the turn's end. */
  queue: z.array(message),
  /** The messages that the agent dropped when its model refused them. They go before the next one. */
  forgotten: z.array(z.string()),
  cancelled: z.boolean(),
  /** A denial may end the turn, so no prompt joins it until the agent shows that it goes on. */
  denied: z.boolean(),
  /** When a turn that the agent began by itself counts as over: no response will say so. */
  quietAt: z.number().nullable(),
  /** The chunks of the message being written. */
  text: z.string(),
  /** When they are shown although the message is not known to be over. Null if they have been. */
  showAt: z.number().nullable(),
  textId: z.string().nullable(),
  /** The last chunk, if it is the program's report of a failure. */
  errorText: z.string().optional(),
  /** How far the model has come: it has shown no sign since the prompt, or has ended a call and started no tool since. */
  model: z.enum(['unheard', 'paused']).optional(),
  tools: z.array(tool),
  /** The open requests: a permission with the option that gives each answer, or another `method`. */
  requests: z.array(
    z.object({
      id: z.string(),
      rpcId: z.union([z.string(), z.number()]),
      method: z.string().optional(),
      allow: z.string().optional(),
      reject: z.string().optional(),
      /** The options of a permission that is really a question. */
      choices: z.array(z.object({ optionId: z.string(), label: z.string() })).optional(),
    }),
  ),
  requestCount: z.number(),
  subAgents: z.object({
    followed: z.array(z.object({ sessionId: z.string(), rpcId: z.number() })),
    lookAt: z.number().nullable(),
    /** Requests in the agent's log: the last that is accounted for, and the last that was not. */
    explained: z.string().nullable(),
    suspected: z.string().nullable(),
  }),
  ...goalState.shape,
  /** The conversation's cost so far. */
  costUsd: z.number(),
  /** For `tokensAreTotal`. */
  tokens: z.number().optional(),
  reportsCost: z.boolean(),
  /** The agent has read a message of this conversation, and Bide has looked for its tools. */
  inspected: z.boolean(),
})

export type AcpState = z.infer<typeof acpStateSchema>
export type OpenTool = z.infer<typeof tool>
