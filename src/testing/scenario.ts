import { z } from 'zod'
import { BideError } from '../actors/contract/bide-error.js'

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 }
const LONGEST_MS = 366 * 24 * 3_600_000
const MAX_STEPS = 100_000
const MAX_SESSIONS = 100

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
  'say',
  'typed',
  'tell',
  'wait',
  'countdown',
  'event',
  'watch',
  'outside',
  'check',
  'snooze',
  'sleep',
  'disk',
  'set',
] as const

const step = z
  .strictObject({
    send: z.string(),
    user: z.enum([
      'keep_waiting',
      'check_in',
      'dismiss',
      'stop',
      'approve',
      'deny',
      'interrupt',
      'archive',
      'unsend',
      'discard',
      'abort',
      'suspend',
      'takeover',
      'hand_back',
    ]),
    reply: z.string(),
    dropEnd: z.boolean(),
    gate: z.literal('ready'),
    tool: z.enum(['call', 'open', 'close']),
    job: z.enum(['start', 'service', 'end']),
    wakeIn: duration,
    engine: z.enum([
      'wake',
      'activity',
      'permission',
      'question',
      'plan',
      'withdraw',
      'end',
      'spend',
      'exit',
      'deaf',
      'listen',
    ]),
    fail: z.enum(['connection', 'auth', 'rate_limit']),
    resetIn: duration,
    schedule: z.union([z.literal('none'), duration], `${DURATION_RULE}, or none`),
    agent: z.string(),
    advance: duration,
    restart: duration,
    say: z.string(),
    typed: z.string(),
    tell: z.enum(['now', 'later']),
    wait: z.union([z.enum(['met', 'cancel']), duration], `${DURATION_RULE}, met or cancel`),
    countdown: z.union([z.literal('cancel'), duration], `${DURATION_RULE}, or cancel`),
    /** The name of an event that arrives. */
    event: z.string(),
    watch: z.union([z.literal('none'), duration], `${DURATION_RULE}, or none`),
    /** What a `wait` or a `watch` waits for. */
    until: z.enum(['command', 'url', 'session', 'event']),
    /** What each look at a command or an address finds from now on. */
    outside: z.enum(['met', 'unmet', 'failing', 'limited', 'broken']),
    /** How the check that is running ends. */
    check: z.enum(['pass', 'fail']),
    snooze: duration,
    sleep: duration,
    disk: z.enum(['full', 'free']),
    set: z.record(z.string(), z.unknown()),
    /** Which of the scenario's `sessions` the step is for. */
    session: z.int().min(0),
    /** The next step begins before this one has been committed. */
    together: z.boolean(),
    /** The engine does this while Bide is down. */
    offline: z.boolean(),
    /** Bide crashes at the step's Nth moment before or after a commit or an effect, and is started again. */
    crashAt: z.int().min(1),
    /** The step's Nth write to the store fails. */
    failAt: z.int().min(1),
    /** For whoever checks the output. The simulator does not read it. */
    expect: z.unknown(),
  })
  .partial()
  .refine(
    (given) => KINDS.filter((kind) => given[kind] !== undefined).length === 1,
    `needs exactly one of ${KINDS.join(', ')}`,
  )

const session = z
  .strictObject({
    inputDuringTurn: z.boolean(),
    wakesItself: z.boolean(),
    resume: z.boolean(),
    denialText: z.boolean(),
    maxToolCall: duration,
    permissions: z.enum(['ask', 'deny', 'allow']),
    /** The index of an earlier session. */
    lead: z.int().min(0),
    /** The index of an earlier session, which must succeed first. */
    after: z.int().min(0),
    check: z.boolean(),
    attached: z.boolean(),
  })
  .partial()

const fields = z.strictObject({
  name: z.string().optional(),
  steps: z.array(step).max(MAX_STEPS),
  settings: z.record(z.string(), z.unknown()).optional(),
  reportsTo: z.boolean().optional(),
  /** What a host's gate answered, call by call, so that `explore`'s failure replays without the host. */
  gateSaid: z
    .array(z.union([z.string(), z.null(), z.strictObject({ error: z.string() })]))
    .max(MAX_STEPS)
    .optional(),
  sessions: z.array(session).min(1).max(MAX_SESSIONS).optional(),
})

const scenario = fields
  .refine(
    ({ steps, sessions }) => steps.every((given) => (given.session ?? 0) < (sessions?.length ?? 1)),
    'a step names a session that is not in "sessions", which counts from 0',
  )
  .refine(
    ({ sessions = [] }) => sessions.every(({ lead = -1, after = -1 }, index) => Math.max(lead, after) < index),
    'a lead or an after must be the index of an earlier session',
  )

export type ScenarioStep = z.infer<typeof step>
export type ScenarioSession = z.infer<typeof session>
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
