import { createHash } from 'node:crypto'

/** Random choices that a seed repeats. */
export class Dice {
  readonly #seed: number
  #rolls = 0

  constructor(seed: number) {
    this.#seed = seed
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    return createHash('sha256').update(`${this.#seed} ${this.#rolls++}`).digest().readUInt32BE() / 2 ** 32
  }

  chance(probability: number): boolean {
    return this.fraction() < probability
  }

  between(min: number, max: number): number {
    return min + Math.floor(this.fraction() * (max - min + 1))
  }

  pick<Item>(items: readonly Item[]): Item {
    return this.weighted(items.map((item) => [1, item]))
  }

  weighted<Item>(choices: readonly (readonly [weight: number, item: Item])[]): Item {
    let left = this.fraction() * choices.reduce((sum, [weight]) => sum + weight, 0)
    const choice = choices.find(([weight]) => (left -= weight) < 0) ?? choices[0]
    if (!choice) throw new RangeError('There is nothing to choose from.')
    return choice[1]
  }
}
