import { WEIGHTS } from './weights.js'

/** What a sentence can be, beside a plain report. `unfinished` is a plan, a choice of ways or an obstacle. */
export const LABELS = ['wait', 'request', 'offer', 'unfinished'] as const
export type Label = (typeof LABELS)[number]

/** For each label, from 0 to 1, how well the sentence fits it. */
export type Scores = Record<Label, number>

/** A longer clause is read at its two ends, where its grammar is. */
const MAX_TOKENS = 48
const FULL_FEATURES = 25
const MIN_JUDGED_TOKENS = 4
const MIN_FAMILIAR_SHARE = 0.45
const MAX_CUES = 3
/** Weights are stored as whole numbers. */
export const WEIGHT_UNIT = 0.1

// Chinese, Japanese and Korean are read by the character, since a word's ending carries the meaning and has no space.
const TOKEN =
  /[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]|[a-z\d\u00c0-\u024f\u0370-\u1fff]+(?:['·_/][a-z\d\u00c0-\u024f]+)*|[?¿,，、:：|%⏳]/g
/** Endings that tell work in progress from work done, and an order from either. */
const VERB_ENDING = /(?:ing|ed|ndo|[ai][dt]o|ся|те|[еюя]т|[аи]л)$/
const CLAUSE_BREAK = /[;；]| - |(?<=[^\w ])-|-(?=[^\w ])/
/** Words that work together across a clause, as in "once it lands, I'll merge". */
const LINKING = new Set(
  `i i'll i'm i'd we'll will can you your you'd you're me if once when after until before or want no not nothing was ? ¿
  si se cuando quando wenn sobald dès если когда o ou oder или 我 你 您 等 后 後 再 果 是 ら ば 면`.split(/\s+/),
)

function tokenOf(word: string): string {
  if (word.length === 1 && word > '9') return word
  if (!/[^a-z']/.test(word)) return word
  const share = /^(\d+)\/(\d+)$/.exec(word)
  if (share) return Number(share[1]) < Number(share[2]) ? '1/2' : '2/2'
  if (word < ':') return /^\d/.test(word) ? '0' : word
  if (/[\d·_/]/.test(word)) return 'x'
  // Accents are often left out, and "ß" has no capital.
  return word
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ß', 'ss')
}

/** What the scorer sees of a clause: runs of up to three words, the stems and endings of long ones, and linked pairs. */
export function featuresOf(clause: string): Set<string> {
  const words = clause.match(TOKEN) ?? []
  if (words.length > MAX_TOKENS) words.splice(MAX_TOKENS / 2, words.length - MAX_TOKENS)
  const features = new Set(['^'])
  const linking = new Set<string>()
  let last = '^'
  let lastTwo = ''
  for (const word of words) {
    const token = tokenOf(word)
    const two = `${last} ${token}`
    features.add(token).add(two)
    if (lastTwo) features.add(`${lastTwo} ${token}`)
    if (token.length > 5) features.add(`${token.slice(0, 5)}~`)
    const ending = token.length > 4 && VERB_ENDING.exec(token)?.[0]
    if (ending) features.add(`${last} ~${ending}`)
    if (LINKING.has(word)) {
      for (const earlier of linking) features.add(`${earlier} … ${word}`)
      linking.add(word)
    }
    last = token
    lastTwo = two
  }
  return features.add(`${last} $`).add(`${lastTwo} $`)
}

let table: Map<string, number[] | string> | undefined

/** The table is split at the first verdict that needs it, and a row's numbers are read when it is first met. */
function weightsOf(feature: string): number[] | undefined {
  if (!table) {
    table = new Map()
    for (const row of WEIGHTS.split('\n')) {
      const tab = row.indexOf('\t')
      table.set(tab < 0 ? row : row.slice(0, tab), row)
    }
  }
  const row = table.get(feature)
  if (typeof row !== 'string') return row
  const weights = row.split('\t').slice(1).map(Number)
  table.set(feature, weights)
  return weights
}

/** The clauses of `Sentence.words`, each of which is scored alone. */
export function clausesOf(words: string): string[] {
  return words.split(CLAUSE_BREAK)
}

/** How much each of so many features counts, so that the stray words of a long clause do not add up to a verdict. */
export function shareOf(features: number): number {
  return Math.min(1, Math.sqrt(FULL_FEATURES / features))
}

/** A linear model, in which a report is the label that all weights leave at zero. */
function scoreClause(clause: string): Scores {
  const features = featuresOf(clause)
  const usualShare = shareOf(features.size)
  let [wait, request, offer, unfinished] = [0, 0, 0, 0]
  for (const feature of features) {
    const weights = weightsOf(feature)
    if (!weights) continue
    const share = WEIGHT_UNIT * (feature === '^' ? 1 : usualShare)
    wait += share * (weights[0] ?? 0)
    request += share * (weights[1] ?? 0)
    offer += share * (weights[2] ?? 0)
    unfinished += share * (weights[3] ?? 0)
  }
  const total = 1 + Math.exp(wait) + Math.exp(request) + Math.exp(offer) + Math.exp(unfinished)
  const of = (sum: number): number => Math.exp(sum) / total
  return { wait: of(wait), request: of(request), offer: of(offer), unfinished: of(unfinished) }
}

/** Scores `Sentence.words`. Each label gets the score of the clause that fits it best. */
export function score(words: string): Scores {
  const best = { wait: 0, request: 0, offer: 0, unfinished: 0 }
  for (const scores of clausesOf(words).map(scoreClause)) {
    for (const label of LABELS) best[label] = Math.max(best[label], scores[label])
  }
  return best
}

/** Whether the scorer has met enough of the words for a low score to mean a report. In another language it has not. */
export function isFamiliar(words: string): boolean {
  const tokens = (words.match(TOKEN) ?? []).map(tokenOf).filter((token) => /^\p{L}{2}/u.test(token))
  return tokens.length < MIN_JUDGED_TOKENS || tokens.filter(weightsOf).length >= MIN_FAMILIAR_SHARE * tokens.length
}

/** Says why a sentence fits a label: `wait 97 %, from "still", "is running"`. */
export function explain(words: string, label: Label): string {
  const at = LABELS.indexOf(label)
  const cues = [...new Set(clausesOf(words).flatMap((clause) => [...featuresOf(clause)]))]
    .map((feature) => ({ feature, weight: weightsOf(feature)?.[at] ?? 0 }))
    .filter(({ weight }) => weight > 0)
    .toSorted((a, b) => b.weight - a.weight)
    .map(({ feature }) => `"${feature.replace(/^\^ | \$$|(?<=[^\0-\u2fff]) /g, '').replace('~', '-')}"`)
  const best = [...new Set(cues)].slice(0, MAX_CUES).join(', ')
  return `${label} ${Math.round(100 * score(words)[label])} %${best && `, from ${best}`}`
}
