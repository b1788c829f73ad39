import fc from 'fast-check'

const SIDES = 2 ** 30

/** Random choices that a seed repeats. */
export class Dice {
  readonly #rolls: Iterator<number>

  constructor(seed: number) {
    const [rolls] = fc.sample(fc.noBias(fc.infiniteStream(fc.noBias(fc.nat(SIDES - 1)))), { seed, numRuns: 1 })
    this.#rolls = rolls!
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    return this.#rolls.next().value / SIDES
  }

  chance(probability: number): boolean {
    return this.fraction() < probability
  }

  between(min: number, max: number): number {
    return min + Math.floor(this.fraction() * (max - min + 1))
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]!
  }

  weighted<Item>(choices: readonly (readonly [weight: number, item: Item])[]): Item {
    let left = this.fraction() * choices.reduce((sum, [weight]) => sum + weight, 0)
    return (choices.find(([weight]) => (left -= weight) < 0) ?? choices[0]!)[1]
  }
}
