import { clausesOf, featuresOf, KEYS, NAMES, tokensOf } from './features.js'
import { findRow, weightAt } from './weight-table.js'
import { BIAS, WEIGHTS } from './weights.js'

/** What a sentence can be, beside a plain report. `unfinished` is a plan, a choice of ways or an obstacle. */
export const LABELS = ['wait', 'request', 'offer', 'unfinished'] as const
export type Label = (typeof LABELS)[number]

/** For each label, from 0 to 1, how well the sentence fits it. */
export type Scores = Record<Label, number>

const FULL_FEATURES = 25
const MIN_JUDGED_TOKENS = 4
const MIN_FAMILIAR_SHARE = 0.45
const MAX_CUES = 3
/** Weights are stored as whole numbers. */
export const WEIGHT_UNIT = 0.1

/** How much each of so many features counts, so that the stray words of a long clause do not add up to a verdict. */
export function shareOf(features: number): number {
  return Math.min(1, Math.sqrt(FULL_FEATURES / (features + 1)))
}

/** A linear model, in which a report is the label that all weights leave at zero. */
function scoreClause(clause: string): Scores {
  const keys = featuresOf(clause, KEYS)
  const sums = { wait: 0, request: 0, offer: 0, unfinished: 0 }
  for (const key of keys) {
    const row = findRow(WEIGHTS, key)
    if (row < 0) continue
    sums.wait += weightAt(WEIGHTS, row, 0)
    sums.request += weightAt(WEIGHTS, row, 1)
    sums.offer += weightAt(WEIGHTS, row, 2)
    sums.unfinished += weightAt(WEIGHTS, row, 3)
  }
  const share = shareOf(keys.size)
  const wait = Math.exp(WEIGHT_UNIT * (BIAS.wait + share * sums.wait))
  const request = Math.exp(WEIGHT_UNIT * (BIAS.request + share * sums.request))
  const offer = Math.exp(WEIGHT_UNIT * (BIAS.offer + share * sums.offer))
  const unfinished = Math.exp(WEIGHT_UNIT * (BIAS.unfinished + share * sums.unfinished))
  const total = 1 + wait + request + offer + unfinished
  return { wait: wait / total, request: request / total, offer: offer / total, unfinished: unfinished / total }
}

/** Scores `Sentence.words`. Each label gets the score of the clause that fits it best. */
export function score(words: string): Scores {
  return clausesOf(words)
    .map(scoreClause)
    .reduce((best, next) => ({
      wait: Math.max(best.wait, next.wait),
      request: Math.max(best.request, next.request),
      offer: Math.max(best.offer, next.offer),
      unfinished: Math.max(best.unfinished, next.unfinished),
    }))
}

/** Whether the scorer has met enough of the words for a low score to mean a report. In another language it has not. */
export function isFamiliar(words: string): boolean {
  const tokens = tokensOf(words).filter((token) => /^[a-z\u00c0-\u1fff]{2}/.test(token))
  const known = tokens.filter((token) => findRow(WEIGHTS, KEYS.part(token)) >= 0)
  return tokens.length < MIN_JUDGED_TOKENS || known.length >= MIN_FAMILIAR_SHARE * tokens.length
}

/** Says why a sentence fits a label: `wait 97 %, from "still", "is running"`. */
export function explain(words: string, label: Label): string {
  const cues = clausesOf(words)
    .flatMap((clause) => [...featuresOf(clause, NAMES)])
    .map((name) => ({ name, weight: weightOf(name, label) }))
    .filter(({ weight }) => weight > 0)
    .toSorted((a, b) => b.weight - a.weight)
  const best = new Set<string>()
  for (const { name } of cues) {
    if (best.size < MAX_CUES) best.add(name.replace(/^\^ | \$$|(?<=[^\0-\u2fff]) /g, '').replace(/ ~$|~ /, '-'))
  }
  const quoted = [...best].map((cue) => `"${cue}"`).join(', ')
  return `${label} ${Math.round(100 * score(words)[label])} %${quoted && `, from ${quoted}`}`
}

function weightOf(name: string, label: Label): number {
  const row = findRow(WEIGHTS, name.split(' ').map(KEYS.part).reduce(KEYS.join))
  return row < 0 ? 0 : weightAt(WEIGHTS, row, LABELS.indexOf(label))
}
