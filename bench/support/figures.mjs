import { cpus, loadavg, totalmem } from 'node:os'

export function quantile(values, share) {
  const sorted = values.toSorted((first, second) => first - second)
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))]
}

export const median = (values) => quantile(values, 0.5)

/** Three significant digits, which is more than any of these figures repeats to. */
export const round = (value) => Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 4 })

const spread = (values) => `${round(Math.min(...values))} to ${round(Math.max(...values))}`

export function printMachine() {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
  const load = `load ${loadavg()[0].toFixed(1)}`
  console.log(`${cpus().length} × ${cpus()[0].model.trim()}, ${memory}, Node ${process.versions.node}, ${load}`)
}

/**
 * Prints one row. `ours` and `beside` have one figure for each round, so each ratio is of two figures taken together.
 * The row's ratio is their median, and its spread their range.
 */
export function printRatio(work, { ours, beside, unit, atMost, atLeast }) {
  const ratios = ours.map((figure, index) => figure / beside[index])
  const ratio = median(ratios)
  const isMet = ratio <= (atMost ?? Infinity) && ratio >= (atLeast ?? 0)
  const bound = atMost ? `at most ${atMost}` : atLeast && `at least ${atLeast}`
  const target = bound ? `; target ${bound}: ${isMet ? 'met' : 'MISSED'}` : ''
  console.log(`${work}: ${round(median(ours))} beside ${round(median(beside))} ${unit}`)
  console.log(`  ratio ${round(ratio)} (${spread(ratios)} over ${ratios.length} rounds)${target}`)
}

/** Runs each side once a round, in an order that turns, and gives each side's results. */
export async function interleave(rounds, sides) {
  const names = Object.keys(sides)
  const results = Object.fromEntries(names.map((name) => [name, []]))
  for (let turn = 0; turn < rounds; turn++) {
    for (const index of names.keys()) {
      const name = names[(index + turn) % names.length]
      results[name].push(await sides[name]())
    }
  }
  return results
}
