const LINE_FEED = 0x0a

/**
 * Yields the lines of a byte stream, trimmed of white space, CR and BOM, and `null` for one longer than `maxBytes`, which
 * is not kept in memory. `readline` has no such limit, and also breaks a line of JSON at U+2028.
 */
export async function* splitLines(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<string | null> {
  let parts: Buffer[] = []
  let bytes = 0

  function add(part: Buffer): void {
    bytes += part.length
    if (bytes > maxBytes) parts = []
    else parts.push(part)
  }

  function take(): string | null {
    const line = bytes > maxBytes ? null : Buffer.concat(parts).toString().trim()
    parts = []
    bytes = 0
    return line
  }

  for await (const chunk of chunks) {
    let from = 0
    for (let end; (end = chunk.indexOf(LINE_FEED, from)) >= 0; from = end + 1) {
      add(chunk.subarray(from, end))
      yield take()
    }
    add(chunk.subarray(from))
  }
  if (bytes > 0) yield take()
}
