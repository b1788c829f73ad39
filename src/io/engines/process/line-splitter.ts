const NEWLINE = 0x0a

/** Splits bytes at LF only, and decodes whole lines, so U+2028 and a character split between reads are safe. */
export class LineSplitter {
  #parts: Buffer[] = []
  /** The length of the line that is not yet complete. */
  pendingBytes = 0

  push(chunk: Buffer): string[] {
    const end = chunk.lastIndexOf(NEWLINE)
    if (end < 0) {
      this.#parts.push(chunk)
      this.pendingBytes += chunk.length
      return []
    }
    const whole = Buffer.concat([...this.#parts, chunk.subarray(0, end)])
    this.#parts = [Buffer.from(chunk.subarray(end + 1))]
    this.pendingBytes = chunk.length - end - 1
    return whole.toString('utf8').split('\n')
  }
}
