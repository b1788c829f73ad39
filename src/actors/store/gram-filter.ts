// A Bloom filter of a text's grams: its runs of one to five characters without a space, in upper case.
// It may pass a word that the text lacks, and never fails one that the text has. Stored filters depend on all of this.

/** A text's distinct grams grow about as the root of its length. With this factor they set nearly half of the bits. */
const CHARS_A_ROOT = 30
/** The store holds texts, and a character below 128 takes one byte. */
const BITS_A_CHAR = 7
const SPACE = 32

function extended(hash: number, char: number): number {
  const mixed = Math.imul(hash ^ char, 0x9e3779b1)
  return mixed ^ (mixed >>> 15)
}

/** Runs of three would not do: one long transcript in five has all those of a typical rare word. */
function forEachGram(text: string, take: (hash: number) => void): void {
  const upper = text.toUpperCase()
  let [one, two, three, four] = [0, 0, 0, 0]
  for (let at = 0; at < upper.length; at++) {
    const char = upper.charCodeAt(at)
    if (char <= SPACE) one = two = three = four = 0
    else {
      take(extended(four, char))
      take((four = extended(three, char)))
      take((three = extended(two, char)))
      take((two = extended(one, char)))
      take((one = extended(0, char)))
    }
  }
}

/** The size is mixed in, so that two grams which share a bit in one filter do not in all. */
const placeOf = (hash: number, bits: number): number => ((Math.imul(hash, 2 * bits + 1) >>> 0) * (bits / 2 ** 32)) | 0

export function filterOf(texts: string[]): string {
  const length = texts.reduce((sum, text) => sum + text.length, 0)
  const chars = new Uint8Array(1 + Math.floor(CHARS_A_ROOT * Math.sqrt(length)))
  const bits = new Uint8Array(chars.length * BITS_A_CHAR)
  const set = (hash: number): void => void (bits[placeOf(hash, bits.length)] = 1)
  for (const text of texts) forEachGram(text, set)
  for (let place = 0; place < bits.length; place++) {
    const at = (place / BITS_A_CHAR) | 0
    chars[at] = (chars[at] ?? 0) | ((bits[place] ?? 0) << (place % BITS_A_CHAR))
  }
  return new TextDecoder().decode(chars)
}

/** Gives the test of whether a filter's texts may have this word, in any case. */
export function filterTest(word: string): (filter: string) => boolean {
  const hashes: number[] = []
  forEachGram(word, (hash) => hashes.push(hash))
  return (filter) =>
    hashes.every((hash) => {
      const place = placeOf(hash, filter.length * BITS_A_CHAR)
      return (filter.charCodeAt((place / BITS_A_CHAR) | 0) >> (place % BITS_A_CHAR)) & 1
    })
}
