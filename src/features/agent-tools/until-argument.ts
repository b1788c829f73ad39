import { z } from 'zod'
import {
  EVENT_NAME,
  EVENT_NAME_RULE,
  isWebAddress,
  USUAL_EVERY_SECONDS,
  type WaitCondition,
  WEB_ADDRESS_RULE,
} from '../../detect/wait-condition.js'

// Each message finishes the sentence "… must be".
const ONE_FIELD = 'an object with exactly one of pid, file, port, command, url, checks, review, session and event'

const text = (max: number): z.ZodString =>
  z
    .string('text')
    .max(max, `${max} characters at most`)
    .regex(/\S/, 'more than blank')
    .refine((given) => !given.includes('\0'), 'free of NUL')
const upTo = (max: number): z.ZodNumber => z.number('a number').min(1, `from 1 to ${max}`).max(max, `from 1 to ${max}`)
const whole = (max: number): z.ZodNumber => upTo(max).int('a whole number')

/** The `until` of the `wait` tool. It is one flat object, because some model APIs refuse a union. */
export const untilArgument = z
  .strictObject(
    {
      pid: whole(2 ** 31 - 1).describe('This process exits.'),
      file: text(4096).describe("This file exists. A relative path starts at the session's folder."),
      port: whole(65535).describe('This loopback port accepts a connection.'),
      command: text(4000).describe('This shell command exits with 0. The user is asked once to allow it.'),
      everySeconds: upTo(86_400).describe(`How often the command is run; ${USUAL_EVERY_SECONDS} by default.`),
      url: text(2000).refine(isWebAddress, WEB_ADDRESS_RULE).describe('This address answers with 2xx.'),
      checks: z
        .preprocess((given) => (typeof given === 'number' ? `#${given}` : given), text(200))
        .describe('The GitHub checks of this pushed commit ("HEAD") or pull request ("#12") have all ended.'),
      review: whole(1e9).describe('This pull request gets a review or a comment, or is merged or closed.'),
      session: text(200).describe('The session of this name finishes, fails or stops.'),
      event: z.string('text').regex(EVENT_NAME, EVENT_NAME_RULE).describe('An event of this name arrives.'),
    },
    ONE_FIELD,
  )
  .partial()
  .refine(({ everySeconds, ...fields }) => Object.keys(fields).length === 1, {
    error: ONE_FIELD,
    when: ({ issues }) => issues.length === 0,
  })
  .refine((until) => !until.everySeconds || until.command, 'without everySeconds, which only a command takes')
  .transform((until) => (until.command ? { everySeconds: USUAL_EVERY_SECONDS, ...until } : until) as WaitCondition)
