import { z } from 'zod'
import { CARD_KINDS, type CardKind } from '../../detect/need-kinds.js'
import { BideError } from './bide-error.js'

const flag = (on: boolean, about: string): z.ZodDefault<z.ZodBoolean> =>
  z.boolean('true or false').default(on).describe(about)

const between = (min: number, max: number, usual: number, about: string): z.ZodDefault<z.ZodNumber> => {
  const rule = `from ${min} to ${max}`
  return z.number(rule).min(min, rule).max(max, rule).default(usual).describe(about)
}

const cap = (about: string): z.ZodDefault<z.ZodNullable<z.ZodNumber>> =>
  z.number('above 0, or none').positive('above 0, or none').nullable().default(null).describe(about)

const optionalText = (about: string): z.ZodDefault<z.ZodNullable<z.ZodString>> =>
  z.string('text').min(1, 'text').max(4096, '4,096 characters at most').nullable().default(null).describe(about)

const optionalUrl = (about: string): z.ZodDefault<z.ZodNullable<z.ZodURL>> =>
  z
    .url({ protocol: /^https?$/, error: 'an http or https URL' })
    .nullable()
    .default(null)
    .describe(about)

const ORIGIN = /^[A-Za-z][A-Za-z0-9+.-]*:\/\/[^\s/*]+\/?$/
const ORIGINS = 'a list of origins such as https://bide.example, with no path or wildcard'

const CARDS = Object.keys(CARD_KINDS) as CardKind[]

/** Every setting, with its default and range. Each message finishes the sentence "it must be …". */
export const settingsSchema = z.strictObject({
  waitingDetectorEnabled: flag(true, 'Hold an agent that is waiting. Off, every turn end surfaces.'),
  waitConfirmEnabled: flag(true, 'Ask the agent one hidden question before believing wording that sounds like a wait.'),
  waitCardConfirmEnabled: flag(true, 'Also ask it when a glance card says Wait.'),
  waitingPeriodMinutes: between(5, 240, 30, 'How long a hold lasts, and how long a turn may be silent.'),
  autoNudgeEnabled: flag(false, 'Check in up to three times before a silent hold surfaces.'),
  keepWaitingMinutes: between(5, 240, 60, 'How long Keep waiting holds.'),
  inboxAutoCheckInEnabled: flag(true, 'Check in on a timed-out wait that sits untouched in the inbox.'),
  inboxAutoCheckInMultiple: between(1, 10, 2, 'How many waiting periods it sits there first.'),
  longWaitCardEnabled: flag(true, 'Raise a card after 6 hours of waiting. Off, the wait is handed back then.'),
  maxWaitHours: between(6, 168, 24, 'When a wait is handed back in any case.'),
  hibernationEnabled: flag(true, 'Let a scheduled session sleep until its next wake.'),
  resumeAfterRateLimit: flag(true, 'Wait out a rate limit that resets within 6 hours.'),
  maxUnattendedUsd: cap('The cost since your last message past which a session gets no more automatic turns.'),
  maxSessionUsd: cap("The cost past which a session's turn is interrupted."),
  maxSessionTokens: cap("The tokens past which a session's turn is interrupted, for an engine that tells no cost."),
  maxDailyUsd: cap('The cost of all sessions since midnight past which no session and no automatic turn starts.'),
  maxRunning: z
    .int('a whole number from 1, or none')
    .min(1, 'a whole number from 1, or none')
    .nullable()
    .default(null)
    .describe('How many sessions may be at work before a new one is queued. One that only waits does not count.'),
  checkTimeoutMinutes: between(0.01, 1440, 60, "How long a check, or a worktree's set-up, may take."),
  worktreeSetupCommand: optionalText('A command that runs in each new worktree before its first turn, such as npm ci.'),
  parkIdleEngineMinutes: between(1, 1440, 10, 'When an idle engine is closed. The next message resumes it.'),
  glanceCardsEnabled: flag(false, 'Ask the agent to end each reply with a summary and an action.'),
  hideAutoWaitedUnlessFinal: flag(false, 'Fold every earlier wait in a transcript, not only keep-alives.'),
  foldAutoWaitNoticesEnabled: flag(false, 'Fold repeated time-out and keep-waiting rows into a count.'),
  secondOpinionEnabled: flag(false, 'Ask a model about replies that the rules are unsure of.'),
  secondOpinionApi: z
    .enum(['anthropic', 'openai'], 'anthropic or openai')
    .default('anthropic')
    .describe('The protocol of the endpoint that gives the second opinion.'),
  secondOpinionUrl: optionalUrl('The base URL of that endpoint.'),
  secondOpinionModel: optionalText('The model to ask there.'),
  secondOpinionKeyVariable: optionalText("The name of the supervisor's environment variable that holds its key."),
  runawayCommandWatchEnabled: flag(true, "Watch the sessions' commands for runaways."),
  runawayCommandAutoStopEnabled: flag(true, 'Stop a read-only search that has slowed the others for 20 minutes.'),
  fullCheckCommand: optionalText("The command that runs a project's whole check, such as npm test."),
  mutedCards: z
    .array(z.enum(CARDS, `a list of ${CARDS.join(', ')}`), `a list of ${CARDS.join(', ')}`)
    .default([])
    .describe('The kinds of card that are not raised.'),
  desktopNotificationsEnabled: flag(true, "Use the desktop's own notifications."),
  notifyUrl: optionalUrl('A webhook for notifications that should reach you elsewhere.'),
  notifyFormat: z
    .enum(['json', 'ntfy', 'slack'], 'json, ntfy or slack')
    .default('json')
    .describe("That webhook's form."),
  notifyCommand: optionalText('A command of yours that gets each such notification as JSON on its input.'),
  transcribeCommand: optionalText(
    'A command of yours that gets a voice note as `$1` and on its input, and prints its text.',
  ),
  allowedOrigins: z
    .array(z.string(ORIGINS).max(256, ORIGINS).regex(ORIGIN, ORIGINS), ORIGINS)
    .default([])
    .describe('Origins, such as https://bide.example, that may use the bridge beside its own.'),
  defaultEngine: optionalText('The engine of a session that names none. Unset, the first one found.'),
  timeScale: between(1, 10000, 1, 'For demos and tests: windows pass this many times faster. Read at start only.'),
})

export type Settings = z.infer<typeof settingsSchema>

function isSettingName(name: string): name is keyof Settings {
  return Object.hasOwn(settingsSchema.shape, name)
}

/** Checks some settings, and adds no defaults. `whereOf` names the source of one, as in "BIDE_TIME_SCALE". */
export function parseSettings(values: Record<string, unknown>, whereOf?: (name: string) => string): Partial<Settings> {
  const parsed: Record<string, unknown> = {}
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) continue
    const where = whereOf ? ` in ${whereOf(name)}` : ''
    if (!isSettingName(name)) {
      throw new BideError('invalid_setting', `${name}${where} is not a setting; \`bide config\` lists them.`)
    }
    const result = settingsSchema.shape[name].safeParse(value)
    if (!result.success) {
      const shown = JSON.stringify(value).slice(0, 80)
      throw new BideError(
        'invalid_setting',
        `${name} is ${shown}${where}; it must be ${result.error.issues[0]?.message}.`,
      )
    }
    parsed[name] = result.data
  }
  return parsed
}

export function assertKnownEngine(name: string | null | undefined, engines: { name: string }[]): void {
  const names = engines.map((engine) => engine.name)
  if (typeof name !== 'string' || names.includes(name)) return
  throw new BideError(
    'invalid_setting',
    `defaultEngine is "${name}", which is no engine; choose from ${names.join(', ')}.`,
  )
}

/** Checks a change to a running supervisor, and refuses one that could never take effect. */
export function parseChange(
  given: Record<string, unknown>,
  unset: string[],
  engines: { name: string }[],
): Partial<Settings> {
  const set = parseSettings(given)
  const defaults: Record<string, unknown> = settingsSchema.parse({})
  parseSettings(Object.fromEntries(unset.map((name) => [name, defaults[name] ?? null])))
  if ('timeScale' in set || unset.includes('timeScale')) {
    throw new BideError(
      'invalid_setting',
      'timeScale is read at start only; set it in the config file or BIDE_TIME_SCALE, and restart.',
    )
  }
  assertKnownEngine(set.defaultEngine, engines)
  return set
}

/** An address or a command line can hold a secret, so neither a phone nor a fleet is shown one. */
export const mayHoldSecret = (setting: string): boolean => /(?:Url|Command)$/.test(setting)
