import { z } from 'zod'
import { BideError } from '../actors/contract/bide-error.js'

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 }
const LONGEST_MS = 366 * 24 * 3_600_000
const MAX_STEPS = 100_000

const DURATION_RULE = 'must be a duration of up to a year, such as 30s, 5m or 2h'

export function durationMs(duration: string): number {
  return Math.round(Number.parseFloat(duration) * (UNIT_MS[duration.at(-1) ?? ''] ?? Number.NaN))
}

const duration = z
  .string(DURATION_RULE)
  .refine((given) => /^\d+(\.\d+)?[smh]$/.test(given) && durationMs(given) <= LONGEST_MS, DURATION_RULE)

const KINDS = [
  'send',
  'user',
  'reply',
  'tool',
  'job',
  'wakeIn',
  'engine',
  'fail',
  'schedule',
  'agent',
  'advance',
  'restart',
] as const

const step = z
  .strictObject({
    send: z.string(),
    user: z.enum(['keep_waiting', 'check_in', 'dismiss', 'stop', 'approve', 'deny', 'interrupt', 'archive']),
    reply: z.string(),
    dropEnd: z.boolean(),
    gate: z.literal('ready'),
    tool: z.enum(['call', 'open', 'close']),
    job: z.enum(['start', 'service', 'end']),
    wakeIn: duration,
    engine: z.enum(['wake', 'activity', 'permission']),
    fail: z.enum(['connection', 'auth', 'rate_limit']),
    resetIn: duration,
    schedule: z.union([z.literal('none'), duration], `${DURATION_RULE}, or none`),
    agent: z.string(),
    advance: duration,
    restart: duration,
    /** For whoever checks the output. The simulator does not read it. */
    expect: z.unknown(),
  })
  .partial()
  .refine(
    (given) => KINDS.filter((kind) => given[kind] !== undefined).length === 1,
    `needs exactly one of ${KINDS.join(', ')}`,
  )

const scenario = z.strictObject({
  name: z.string().optional(),
  steps: z.array(step).max(MAX_STEPS),
  settings: z.record(z.string(), z.unknown()).optional(),
  reportsTo: z.boolean().optional(),
})

export type ScenarioStep = z.infer<typeof step>
export type Scenario = z.infer<typeof scenario>

/** Takes a list of scenarios, or one. */
export function parseScenarios(given: unknown): Scenario[] {
  const result = z.array(scenario).safeParse(Array.isArray(given) ? given : [given])
  if (result.success) return result.data
  const [issue] = result.error.issues
  const [index, field, stepIndex, ...rest] = issue?.path ?? []
  const where = stepIndex === undefined ? [field] : [`step ${String(stepIndex)}`, ...rest]
  const place = [`Scenario ${String(index)}`, ...where.filter(Boolean).map(String)].join(', ')
  throw new BideError('invalid_argument', `${place}: ${issue?.message}. \`bide simulate --help\` shows the format.`)
}
