import { usageError } from '../usage-error.js'

/** Makes the parser of a flag or an argument. `what` names it in an error. */
export function parseWholeNumber(what: string, min: number, max = 1_000_000_000): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text)
    throw usageError(`${what} is "${text}"; it must be a whole number from ${min} to ${max}.`)
  }
}
