import { z } from 'zod'
import type { Failure } from '../../../actors/contract/engine.js'
import { namedResetAt } from '../reset-time.js'
import type { Link } from './dialect.js'
import type { RpcError } from './rpc.js'

const MAX_CAUSE_CHARS = 400
const AUTH_REQUIRED = -32000

// Gemini CLI gives the HTTP status as the code. OpenCode gives one code for all, so only the provider's words tell.
const AUTH_WORDS = /api[ _-]?key|unauthori[sz]ed|unauthenticated|authenticat|auth.?(required|error)|\blog ?in\b/i
const LIMIT_WORDS = /rate.?limit|too many requests|quota|resource.exhausted|usage limit|hit your (?:\w+ )?limit/i
const ANY_LIMIT = /\blimit\b.*\b(?:resets?|try again)\b/i
/** Qwen Code and Copilot CLI put it in their words. */
const STATUS = /(?:^|\bHTTP )([45]\d\d)\b/
const CONNECTION_WORDS =
  /fetch failed|ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|socket|connect|network|overloaded|unavailable|bad gateway/i

const providerError = z.object({ error: z.object({ message: z.string() }) })
const details = z.union([z.string(), z.object({ details: z.string() }).transform(({ details }) => details)])

/** What an agent's error means for its session. */
export function readFailure({ state, wire, dialect }: Link, error: RpcError): Failure {
  const { title } = dialect
  const words = wordsOf(error)
  const code = Number(STATUS.exec(words)?.[1] ?? error.code ?? 0)
  const cause = words.slice(0, MAX_CAUSE_CHARS).replace(/\.$/, '')
  const isLimit = code === 429 || LIMIT_WORDS.test(words)
  // Whatever its name, a limit that resets is a rate limit.
  const resetAt = isLimit || ANY_LIMIT.test(words) ? namedResetAt(words, wire.now, wire.launch.env.TZ) : undefined
  if (isLimit || resetAt !== undefined) {
    const message = `${title} reached a rate limit: ${cause}. Send a message once it has reset.`
    return { kind: 'rate_limit', message, ...(resetAt !== undefined && { resetAt }) }
  }
  // -32000 is also JSON-RPC's code for any server error, so past the first steps the agent's words are believed.
  const isStarting = state.handshake?.step === 'initialize' || state.handshake?.step === 'new'
  const wantsLogin = code === AUTH_REQUIRED && (isStarting || error.message === undefined)
  if (wantsLogin || code === 401 || code === 403 || AUTH_WORDS.test(words)) {
    const cure = dialect.loginHint ?? `Log in with the agent's own command${state.loginHint}, then send a message.`
    return { kind: 'auth', message: `${title} is not logged in, or its key was refused: ${cause}. ${cure}` }
  }
  if ((code > 500 && code < 600) || CONNECTION_WORDS.test(words)) {
    return { kind: 'connection', message: `${title} could not reach its model: ${cause}. Check the connection.` }
  }
  if (isStarting) {
    const cure = 'Check its set-up, and that its command starts it on the Agent Client Protocol.'
    return { kind: 'other', message: `${title} could not start a conversation: ${cause}. ${cure}` }
  }
  return { kind: 'other', message: `${title} failed: ${cause}. Send a message to try again.` }
}

/** An error's message with its details, on one line. */
export function wordsOf({ code, message = `error ${code ?? 'with no code'}`, data }: RpcError): string {
  const text = [unwrap(message), details.safeParse(data).data].filter(Boolean).join(': ')
  return text
    .slice(0, 10 * MAX_CAUSE_CHARS)
    .replace(/^Internal error: /, '')
    .replace(/\s+/g, ' ')
    .trim()
}

/** Gemini CLI passes on the body of the provider's response as its message. */
function unwrap(message: string): string {
  try {
    return providerError.parse(JSON.parse(message)).error.message
  } catch {
    return message
  }
}
