import { z } from 'zod'

const failure = z.object({
  kind: z.enum(['connection', 'rate_limit', 'auth', 'missing', 'other']),
  message: z.string(),
  resetAt: z.number().optional(),
})

export const claudeStateSchema = z.object({
  ready: z.boolean(),
  /** The conversation as Bide was told it, and as the CLI last named it. */
  conversationId: z.string().optional(),
  sessionId: z.string().optional(),
  /** A conversation that the CLI could not find, so that the next process begins a new one. */
  lostConversationId: z.string().optional(),
  /** Bide's messages that have no receipt yet, by the uuid that the CLI knows. */
  unread: z.record(z.string(), z.object({ id: z.string(), taken: z.boolean() })),
  sent: z.number(),
  commands: z.array(z.string()).optional(),
  /** The uuid of a message that the CLI was asked to drop, until it answers. */
  withdrawing: z.string().optional(),
  turn: z
    .object({
      cancelled: z.boolean().optional(),
      failure: failure.optional(),
      /** The CLI's word for the API error that it showed. */
      apiError: z.string().optional(),
      /** The agent's latest output is a message, with no tool call after it. */
      spoke: z.boolean().optional(),
      /** What a hook gave as its reason for stopping the turn. */
      hookReason: z.string().optional(),
      /** It is the turn of a `/compact`, which writes old messages out again. */
      compacted: z.boolean().optional(),
    })
    .optional(),
  /** A resumed CLI files the jobs that its predecessor left, in what looks like a turn. */
  filingOldJobs: z.boolean().optional(),
  tools: z.record(
    z.string(),
    z.object({
      name: z.string(),
      command: z.string().optional(),
      cron: z.string().optional(),
      subAgent: z.boolean(),
      diff: z.string().optional(),
    }),
  ),
  /** `ended` is how a job ended, while Bide is not yet told. */
  jobs: z.record(z.string(), z.object({ ended: z.string().optional() })),
  /** The tool calls of tasks that run in the foreground, which may yet move to the background. */
  foreground: z.record(z.string(), z.string()),
  /** The CLI runs each cron job late by a fixed `lagMs`, to spread the load. */
  wakes: z.record(z.string(), z.object({ at: z.number(), cron: z.string().optional(), lagMs: z.number().optional() })),
  requests: z.array(z.string()),
  limitResetAt: z.number().optional(),
  totalCostUsd: z.number(),
  /** The total as this process last gave it, and how much of that Bide was told ahead of a result. */
  seenCostUsd: z.number().optional(),
  advanceUsd: z.number().optional(),
  toolServerNoted: z.boolean().optional(),
  dueAt: z.object({
    receipts: z.number().optional(),
    jobEnds: z.number().optional(),
    emptyTurn: z.number().optional(),
  }),
})

export type ClaudeState = z.infer<typeof claudeStateSchema>
