export type ErrorCode =
  /** An argument is wrong. */
  | 'invalid_argument'
  | 'invalid_setting'
  | 'too_large'
  | 'unknown_session'
  | 'ambiguous_session'
  | 'name_taken'
  | 'unknown_engine'
  | 'engine_missing'
  | 'no_such_folder'
  | 'not_found'
  /** The action does not apply to the session as it stands. */
  | 'refused'
  /** Bide cannot do this for an attached session, or in this set-up. */
  | 'unsupported'
  | 'limit_reached'
  | 'store_failed'
  | 'data_unwritable'
  | 'data_locked'
  | 'data_damaged'
  | 'data_too_new'
  | 'closed'
  | 'unauthorized'
  | 'bad_request'
  | 'version_mismatch'
  | 'unreachable'
  | 'internal'

/** An error whose `code` is stable, and whose message gives the cause and the cure. */
export class BideError extends Error {
  override name = 'BideError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function closedError(): BideError {
  return new BideError('closed', 'The supervisor is closed; open a new one.')
}
