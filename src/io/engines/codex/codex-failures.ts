import { z } from 'zod'
import type { Failure } from '../../../actors/contract/engine.js'
import { namedResetAt } from '../reset-time.js'

const MAX_CAUSE_CHARS = 600
const LIMITS = ['usageLimitExceeded', 'rateLimitExceeded']
const PASSING =
  /^(serverOverloaded|internalServerError|flexUnavailable|httpConnectionFailed|responseStream|responseTooMany)/

export const turnError = z.object({
  message: z.string(),
  additionalDetails: z.string().nullish(),
  codexErrorInfo: z.unknown().optional(),
})

const withStatus = z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }))

/** `limitResetAt` is when the plan's spent window resets, which Codex reports apart from the error. */
export function readFailure(
  error: z.infer<typeof turnError>,
  limitResetAt: number | null,
  now: number,
  zone?: string,
): Failure {
  const info = error.codexErrorInfo
  const [name, detail] =
    typeof info === 'string' ? [info] : (Object.entries(withStatus.safeParse(info).data ?? {})[0] ?? [''])
  const status = detail?.httpStatusCode ?? 0
  // While Codex retries, the message is only "Reconnecting... 1/5".
  const words = error.message.startsWith('Reconnecting') ? (error.additionalDetails ?? error.message) : error.message
  const cause = words.slice(0, MAX_CAUSE_CHARS).trim().replace(/\.$/, '')
  if (name === 'unauthorized' || status === 401 || cause.startsWith('Missing environment variable')) {
    return {
      kind: 'auth',
      message: `Codex is not logged in: ${cause}. Run \`codex login\` and send a message, or start a new session with its key set.`,
    }
  }
  if (LIMITS.includes(name) || status === 429) {
    const planResetAt = name === 'usageLimitExceeded' && (limitResetAt ?? 0) > now ? limitResetAt : null
    const resetAt = planResetAt ?? namedResetAt(cause, now, zone) ?? limitResetAt
    const message = `Codex reached a limit: ${cause}.`
    return resetAt !== null && resetAt >= now
      ? { kind: 'rate_limit', message, resetAt }
      : { kind: 'rate_limit', message: `${message} Send a message when it has reset.` }
  }
  const refused = status >= 400 && status < 500 && status !== 408
  if (!refused && (PASSING.test(name) || cause.startsWith('stream disconnected'))) {
    return { kind: 'connection', message: `Codex could not reach its model: ${cause}.` }
  }
  return { kind: 'other', message: `Codex failed: ${cause}. Send a message to try again.` }
}
