import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs'

/** Larger than any `stat`, `io` or `schedstat`. */
const shortBuffer = Buffer.allocUnsafe(4096)

function orNull<Result>(read: () => Result): Result | null {
  try {
    return read()
  } catch {
    // A process may end at any moment, and another user's is closed to us.
    return null
  }
}

/** Reads of `/proc`. Its files come from memory, so a synchronous read costs a fraction of one through the thread pool. */
export const procFiles = {
  /** One read into a shared buffer. It throws, so that the caller can tell an ended process from an unreadable one. */
  short(path: string): string {
    const descriptor = openSync(path, 'r')
    try {
      return shortBuffer.toString('latin1', 0, readSync(descriptor, shortBuffer, 0, shortBuffer.length, null))
    } finally {
      closeSync(descriptor)
    }
  },
  text: (path: string): string | null => orNull(() => readFileSync(path, 'utf8')),
  link: (path: string): string | null => orNull(() => readlinkSync(path)),
  names: (path: string): string[] => orNull(() => readdirSync(path)) ?? [],
}
