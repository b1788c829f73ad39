const NUMBER = '\\d{1,6}(?:[·,]\\d{1,2})?'
const UNIT = '(?:d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])'
const AMOUNT = new RegExp(`(${NUMBER}|\\bhalf an|\\ban?(?=\\s)|\\bone|\\btwo|\\bfive|\\bten)[\\s-]?(${UNIT})`, 'g')
const ESTIMATE = /(?:\b(?:eta|about|around|roughly|approx|expected|estimated|should take)\b|~)[^.!?]{1,40}/g

const MINUTES_IN: Record<string, number> = { d: 1440, h: 60, m: 1, s: 1 / 60 }
const SPELLED: Record<string, number> = { 'half an': 0.5, a: 1, an: 1, one: 1, two: 2, five: 5, ten: 10 }

/** Reads the last estimate in `words` as whole minutes: "eta 5 minutes", "eta 1h 30m". A range gives its upper end. */
export function readEta(words: string): number | undefined {
  const estimates = words.match(ESTIMATE) ?? []
  const estimate = estimates.findLast((text) => text.startsWith('eta')) ?? estimates.at(-1) ?? ''
  let minutes = 0
  let lastUnit = Infinity
  for (const [, amount = '', name = ''] of estimate.matchAll(AMOUNT)) {
    const unit = MINUTES_IN[name.charAt(0)] ?? 1
    const value = (SPELLED[amount] ?? Number(amount.replace(/[·,]/, '.'))) * unit
    // A smaller unit adds to the amount before it; any other is the far end of a range.
    minutes = unit < lastUnit ? minutes + value : Math.max(minutes, value)
    lastUnit = unit
  }
  return minutes > 0 ? Math.ceil(minutes) : undefined
}
