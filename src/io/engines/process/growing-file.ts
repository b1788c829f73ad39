import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { nativeFiles } from '../../files.js'

/** Space is freed in steps of this size, which also keeps a hole aligned to blocks, as macOS demands. */
const FREE_STEP_BYTES = 1024 * 1024

/** A file that another process appends to. No descriptor stays open, so an idle engine holds none. */
export class GrowingFile {
  readonly #path: string
  #freedBytes = 0

  constructor(path: string) {
    this.#path = path
  }

  size(): number {
    return statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0
  }

  read(offset: number, maxBytes: number): Buffer {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(maxBytes, this.size() - offset)))
    if (buffer.length === 0) return buffer
    return buffer.subarray(
      0,
      this.#withFile('r', (fd) => readSync(fd, buffer, 0, buffer.length, offset)),
    )
  }

  /** Truncating would lose lines that are being written. A hole gives the space back and keeps the offsets. */
  freeBelow(offset: number): void {
    const end = offset - (offset % FREE_STEP_BYTES)
    if (end <= this.#freedBytes) return
    this.#freedBytes = end
    try {
      this.#withFile('r+', (fd) => nativeFiles().trimSync(fd, 0, end))
    } catch {
      // On a file system without holes, the space comes back when the process ends.
    }
  }

  #withFile<T>(flags: string, use: (fd: number) => T): T {
    const fd = openSync(this.#path, flags)
    try {
      return use(fd)
    } finally {
      closeSync(fd)
    }
  }
}
