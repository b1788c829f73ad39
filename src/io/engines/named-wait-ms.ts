const RESETS_IN = /(?:retry|try again|resets?) (?:in|after) ((?:[\d.]{1,12} ?[a-z]{1,12},? ?){1,4})/i
const UNIT_MS: [RegExp, number][] = [
  [/^(ms|millisecond)/, 1],
  [/^s(ec|$)/, 1000],
  [/^m(in|$)/, 60_000],
  [/^h(our|r|$)/, 3_600_000],
  [/^d(ay|$)/, 86_400_000],
]

/** The time that a provider's error says to wait, as in "try again in 1m30.5s". */
export function namedWaitMs(words: string): number | undefined {
  const parts = (RESETS_IN.exec(words)?.[1] ?? '').toLowerCase().matchAll(/(\d+(?:\.\d+)?) ?([a-z]+)/g)
  let total = 0
  for (const [, amount, unit = ''] of parts) total += Number(amount) * (UNIT_MS.find(([is]) => is.test(unit))?.[1] ?? 0)
  return total > 0 ? Math.ceil(total) : undefined
}
