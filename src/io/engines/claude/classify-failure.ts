import type { Failure } from '../../../actors/contract/engine.js'

export interface ApiError {
  /** The CLI's own word, such as `authentication_failed`. */
  word: string | undefined
  status: number | null | undefined
  text: string
}

const MAX_CAUSE_CHARS = 500

export function classifyFailure({ word, status, text }: ApiError): Failure {
  const cause = text.replace(/\s+/g, ' ').trim().slice(0, MAX_CAUSE_CHARS).replace(/\.$/, '')
  if (word === 'authentication_failed' || status === 401) {
    // A session keeps the environment that it began with, so a new key needs a new session.
    const cure = 'run `claude auth login` and send a message, or start a new session with a valid ANTHROPIC_API_KEY'
    return { kind: 'auth', message: `Claude Code could not log in (${cause}); ${cure}.` }
  }
  if (word === 'rate_limit' || status === 429) {
    const message = `Claude Code reached a rate limit (${cause}); the work can go on once it has reset.`
    return { kind: 'rate_limit', message }
  }
  if (word === 'server_error' || word === 'overloaded' || status === 408 || (status ?? 0) >= 500) {
    return { kind: 'connection', message: `Claude Code could not reach its model (${cause}); check the connection.` }
  }
  return { kind: 'other', message: `Claude Code failed (${cause}); put that right, then send a message to go on.` }
}
