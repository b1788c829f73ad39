import { z } from 'zod'
import { MAX_MESSAGE_CHARS } from '../../actors/contract/params.js'
import { readJson } from '../../detect/read-json.js'
import {
  EVENT_NAME,
  EVENT_NAME_RULE,
  isWebAddress,
  USUAL_EVERY_SECONDS,
  type WaitCondition,
  WEB_ADDRESS_RULE,
} from '../../detect/wait-condition.js'
import type { Json } from '../../machines/engine-event.js'

const credential = z.string().min(1).max(200)
const callId = z.uuid()

/** What a shim asks of the supervisor. Shims outlive an upgrade, so no form may be changed or taken away. */
export const toolRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('instructions'), credential }),
  z.object({ type: z.literal('call'), credential, callId, tool: z.string(), args: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('cancel'), credential, callId }),
])

export type ToolRequest = z.infer<typeof toolRequest>

/** A call of one of the agent's tools, with its arguments checked. */
export type ToolCall =
  | { tool: 'wait'; reason: string; durationMs: number; until: WaitCondition | null }
  | { tool: 'countdown_start'; reason: string; delayMs: number; command: string }
  | { tool: 'send_message'; session: string; text: string; release: boolean }
  | { tool: 'schedule_wake'; everyMs?: number; cron?: string; timeZone?: string; prompt?: string }
  | { tool: 'request_setting_change'; name: string; value: Json; reason: string }

interface InputSchema {
  type: 'object'
  properties: Record<string, object>
  required: string[]
}

/** A tool's arguments in the plain part of JSON Schema that every model's API takes. Bide checks the rest itself. */
export function inputSchemaOf({ input }: ToolDefinition): InputSchema {
  const { properties = {}, required = [] } = z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      for (const keyword of ['pattern', 'maxLength', 'exclusiveMinimum', 'additionalProperties']) {
        delete jsonSchema[keyword]
      }
    },
  })
  const described = Object.entries(properties).flatMap(([name, it]) => (typeof it === 'object' ? [[name, it]] : []))
  return { type: 'object', properties: Object.fromEntries(described), required }
}

const MAX_REASON_CHARS = 500
/** A person must be able to read all of it before they allow it. */
const MAX_COMMAND_CHARS = 4000
/** No ceiling for a real wait, at 30,000 years, but its end is still a date. */
const MAX_WAIT_MS = 1e15

// Each message finishes the sentence "… must be".
const words = (max: number): z.ZodString =>
  z.string('text').max(max, `${max} characters at most`).regex(/\S/, 'more than blank')
const withoutNul = (max: number): z.ZodString => words(max).refine((text) => !text.includes('\0'), 'free of NUL')
const amount = z.number('a number').positive('above 0')
const between = (min: number, max: number): z.ZodNumber =>
  z.number('a number').min(min, `from ${min} to ${max}`).max(max, `from ${min} to ${max}`)
const whole = (max: number): z.ZodNumber => between(1, max).int('a whole number')
const reason = words(MAX_REASON_CHARS).refine((text) => !/[\r\n]/.test(text.trim()), 'one line')
const hasOne = (...values: unknown[]): boolean => values.filter((value) => value !== undefined).length === 1

const ONE_FIELD = 'an object with exactly one of pid, file, port, command, url, checks, review, session and event'

/** It is one flat object, because some model APIs refuse a union. */
const until = z
  .strictObject(
    {
      pid: whole(2 ** 31 - 1).describe('This process exits.'),
      file: withoutNul(4096).describe("This file exists. A relative path starts at the session's folder."),
      port: whole(65535).describe('This loopback port accepts a connection.'),
      command: withoutNul(MAX_COMMAND_CHARS).describe(
        'This shell command exits with 0. The user is asked once to allow it.',
      ),
      everySeconds: between(1, 86_400).describe(`How often the command is run; ${USUAL_EVERY_SECONDS} by default.`),
      url: withoutNul(2000).refine(isWebAddress, WEB_ADDRESS_RULE).describe('This address answers with 2xx.'),
      checks: z
        .preprocess((given) => (typeof given === 'number' ? `#${given}` : given), withoutNul(200))
        .describe('The GitHub checks of this pushed commit ("HEAD") or pull request ("#12") have all ended.'),
      review: whole(1e9).describe('This pull request gets a review or a comment, or is merged or closed.'),
      session: withoutNul(200).describe('The session of this name finishes, fails or stops.'),
      event: z.string('text').regex(EVENT_NAME, EVENT_NAME_RULE).describe('An event of this name arrives.'),
    },
    ONE_FIELD,
  )
  .partial()
  .refine(({ everySeconds, ...fields }) => Object.keys(fields).length === 1, {
    error: ONE_FIELD,
    when: ({ issues }) => issues.length === 0,
  })
  .refine((it) => !it.everySeconds || it.command, 'without everySeconds, which only a command takes')
  .transform((it) => (it.command ? { everySeconds: USUAL_EVERY_SECONDS, ...it } : it) as WaitCondition)

const wait = z
  .strictObject({
    reason: reason.describe('What you are waiting for, in one line. The user sees it.'),
    seconds: amount.optional(),
    minutes: amount.optional(),
    hours: amount.optional(),
    until: until.optional().describe('Ends the wait early; the duration is then its limit. Give exactly one field.'),
  })
  .refine((it) => hasOne(it.seconds, it.minutes, it.hours), 'Give exactly one of seconds, minutes and hours')
  .transform(({ reason, seconds = 0, minutes = 0, hours = 0, until = null }) => ({
    tool: 'wait' as const,
    reason: reason.trim(),
    durationMs: Math.ceil((seconds + minutes * 60 + hours * 3600) * 1000),
    until,
  }))
  .refine(({ durationMs }) => durationMs <= MAX_WAIT_MS, 'That duration ends past the last date; give the real one')

const countdownStart = z
  .strictObject({
    reason: reason.describe('What is about to happen, in one line.'),
    command: withoutNul(MAX_COMMAND_CHARS).describe("Run by /bin/sh in the session's folder."),
    seconds: between(3, 600).default(10).describe('The delay after your turn ends.'),
  })
  .transform(({ reason, command, seconds }) => ({
    tool: 'countdown_start' as const,
    reason: reason.trim(),
    command,
    delayMs: Math.round(seconds * 1000),
  }))

const sendMessage = z
  .strictObject({
    session: words(200).describe("The other session's name or id."),
    text: words(MAX_MESSAGE_CHARS),
    release: z.boolean('true or false').default(false).describe('Lets go of a session that reports to you.'),
  })
  .transform((call) => ({ tool: 'send_message' as const, ...call }))

const scheduleWake = z
  .strictObject({
    everyMinutes: between(1, 366 * 1440).optional(),
    cron: words(200).optional().describe('A cron line, such as "0 9 * * 1-5".'),
    timeZone: words(100).optional().describe("For cron, such as Europe/Paris. By default the user's."),
    prompt: words(100_000).optional().describe('What you are told at each wake. Required unless you cancel.'),
    cancel: z.boolean('true or false').optional().describe('Removes the schedule.'),
  })
  .refine(
    (it) => hasOne(it.everyMinutes, it.cron, it.cancel || undefined),
    'Give exactly one of everyMinutes, cron and cancel',
  )
  .refine((it) => it.cancel || it.prompt !== undefined, 'Give a prompt, which you are told at each wake')
  .transform(({ everyMinutes, cancel, ...rest }) => ({
    tool: 'schedule_wake' as const,
    ...(cancel ? {} : { ...rest, everyMs: everyMinutes && Math.round(everyMinutes * 60_000) }),
  }))

const requestSettingChange = z
  .strictObject({
    name: words(100).describe('The setting, such as waitingPeriodMinutes.'),
    // Some model APIs refuse a property with no single type, so the value is offered as text. Any JSON is taken.
    value: z.preprocess(asText, words(8192)).describe('The new value: 45, true, null, a JSON list, or plain text.'),
    reason: reason.describe('Why, in one line.'),
  })
  .transform((call) => ({ tool: 'request_setting_change' as const, ...call, value: fromText(call.value) }))

function asText(value: unknown): unknown {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

function fromText(text: string): Json {
  const value = readJson(z.json(), text)
  return value === undefined ? text : value
}

interface ToolDefinition {
  name: ToolCall['tool']
  description: string
  input: z.ZodType<ToolCall>
}

export const toolDefinitions: ToolDefinition[] = [
  {
    name: 'wait',
    description:
      'Pause your turn at no cost, in place of sleeping or polling. Call it once, with the real duration in exactly ' +
      'one of seconds, minutes and hours; there is no ceiling. It returns early when `until` comes true or a message arrives.',
    input: wait,
  },
  {
    name: 'countdown_start',
    description:
      'Run one command after your turn has ended, for a step that would cut off your own reply, such as a restart ' +
      'or a shutdown. The user must allow it first, and can abort the countdown. Not for ordinary commands.',
    input: countdownStart,
  },
  {
    name: 'send_message',
    description: 'Send a message to another agent session of this user. Any reply reaches you as a message.',
    input: sendMessage,
  },
  {
    name: 'schedule_wake',
    description:
      "Have this session woken again and again with a prompt, on an interval or a cron line. It replaces the session's " +
      'schedule. For a single pause, use wait.',
    input: scheduleWake,
  },
  {
    name: 'request_setting_change',
    description: 'Ask the user to change a setting of Bide, the supervisor of this session. Only they can approve it.',
    input: requestSettingChange,
  },
]

/** As MCP lists them. */
export function listTools(): { name: string; description: string; inputSchema: InputSchema }[] {
  return toolDefinitions.map((it) => ({ name: it.name, description: it.description, inputSchema: inputSchemaOf(it) }))
}
