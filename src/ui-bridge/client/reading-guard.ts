// How an interactive client keeps from answering unread. It knows no screen: the client says what it shows and which
// keys arrive. The supervisor does the other half, by refusing an answer whose `seen` is out of date.

/** Longer than a hand needs to stop a press that is under way, and shorter than it takes to read a line. */
export const READING_MS = 500
/** A key that comes this soon after a typed one belongs to the same sentence. */
const TYPING_PAUSE_MS = 1000
/** A key that nothing follows for this long was not the start of a word. */
export const LONE_KEY_MS = 400

export const OUT_OF_VIEW = 'That item was out of view, so nothing was done. Read it, then answer.'
export const ALREADY_ANSWERED = 'That one was already answered, and nothing else was done. Read the next one first.'

/** Says whether an item has stood still, in view, for long enough to take an approval, a denial or a dismissal. */
export class ReadingGuard {
  readonly #now: () => number
  readonly #shown = new Map<string, { place: unknown; since: number }>()
  #goneAt = -Infinity

  constructor(now: () => number) {
    this.#now = now
  }

  /** The item is in view. `place` is anything that changes when it moves, such as its line. */
  show(item: string, place?: unknown): void {
    const shown = this.#shown.get(item)
    if (!shown || shown.place !== place) this.#shown.set(item, { place, since: this.#now() })
  }

  /** The item is out of view, or `isGone` from the inbox. */
  hide(item: string, { isGone = false } = {}): void {
    this.#shown.delete(item)
    if (isGone) this.#goneAt = this.#now()
  }

  /** How long until it takes an answer. */
  msLeft(item: string): number {
    return Math.max(0, (this.#shown.get(item)?.since ?? Infinity) + READING_MS - this.#now())
  }

  /** Why it takes no answer now, in words for the user. */
  refusal(item: string): string | undefined {
    if (!this.#shown.has(item)) return OUT_OF_VIEW
    if (this.msLeft(item) === 0) return undefined
    return this.#now() - this.#goneAt < 2 * READING_MS
      ? ALREADY_ANSWERED
      : 'This item has just arrived or moved, so nothing was done. Read it, then answer.'
  }
}

/** Tells a shortcut from a letter of a sentence whose field has gone, or never had the focus. */
export class TypingGuard {
  readonly #now: () => number
  #mode: 'unknown' | 'writing' | 'commanding' = 'unknown'
  #typedAt = -Infinity

  constructor(now: () => number) {
    this.#now = now
  }

  /** A key went into a field, the Enter that sends it included, or was a character with no meaning as a shortcut. */
  typed(): void {
    this.#mode = 'writing'
    this.#typedAt = this.#now()
  }

  /** The user pressed Esc, or a doubtful key stood alone: from here on, keys are shortcuts. */
  commanded(): void {
    this.#mode = 'commanding'
  }

  /** The user clicked, so what they do next is not known. */
  pointed(): void {
    this.#mode = 'unknown'
  }

  /**
   * What a shortcut's key is, outside any field. A `doubtful` one runs only if no other character follows within
   * `LONE_KEY_MS`, and the client then calls `commanded`.
   */
  read({ answers }: { answers: boolean }): 'shortcut' | 'doubtful' | 'typing' {
    if (this.#mode !== 'writing') return answers && this.#mode === 'unknown' ? 'doubtful' : 'shortcut'
    if (this.#now() - this.#typedAt >= TYPING_PAUSE_MS) return 'doubtful'
    this.typed()
    return 'typing'
  }
}
