import { BideError } from '../actors/contract/bide-error.js'

/** An error that ends the command with exit code 2. */
export function usageError(message: string): BideError {
  return new BideError('invalid_argument', message)
}
