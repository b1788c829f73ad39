import { createHash } from 'node:crypto'

/** SHA-256. Only this is kept of a secret: to compare two tells a guesser nothing, however long that takes. */
export function digestOf(text: string, encoding: 'hex' | 'base64url' = 'hex'): string {
  return createHash('sha256').update(text).digest(encoding)
}

/** A short name for some values, which is the same whenever they are. */
export function fingerprint(...values: unknown[]): string {
  return digestOf(JSON.stringify(values)).slice(0, 16)
}
