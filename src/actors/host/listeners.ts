/** A set of callbacks, none of which can harm the supervisor or the others by throwing. */
export class Listeners<Event> {
  readonly #all = new Set<(event: Event) => void>()
  readonly #onError: (error: unknown) => void

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError
  }

  get any(): boolean {
    return this.#all.size > 0
  }

  add(listener: (event: Event) => void): () => void {
    const own = (event: Event): void => listener(event)
    this.#all.add(own)
    return () => void this.#all.delete(own)
  }

  emit(event: Event): void {
    for (const listener of Array.from(this.#all)) {
      try {
        if (this.#all.has(listener)) listener(event)
      } catch (error) {
        this.#onError(error)
      }
    }
  }
}
