import type { WaitCategory } from '../turn-reading.js'
import { readEta } from './read-eta.js'
import { NAMES_A_PERSON } from './rules/doubts.js'
import { fits } from './rules/rule.js'
import { CLEAR_WAITS, CLOSES_ON_KEEP_ALIVE, DESCRIBES_WAITING, POSSIBLE_WAITS, STATES_A_RESULT } from './rules/waits.js'
import {
  exceeds,
  scoresOf,
  type Finding,
  type ScoredProse,
  type ScoredSentence,
  type Thresholds,
} from './scored-prose.js'

export interface Wait extends Finding {
  kind: 'keep_alive' | 'waiting' | 'maybe_waiting'
  category: WaitCategory
  /** The index of its first sentence. */
  at: number
  etaMinutes: number | undefined
}

const WAIT_FROM: Thresholds = { closing: 0.6, opening: 0.7, body: 0.97, closingList: 0.93, list: 1 }
/** Most waits are a line or two, and most reports are longer. */
const SHORT_WAIT_FROM: Thresholds = { closing: 0.42, opening: 0.5, body: 0.7, closingList: 0.7, list: 0.8 }
const MAX_SHORT_CHARS = 300
const CLEAR_WAIT_FROM = 0.5
/** A keep-alive may be two sentences or lines, and an estimate. */
const MAX_KEEP_ALIVE_SENTENCES = 4
const MAX_WAIT_CHARS = 500

/** The category is only a label in the audit, so a scored wait gets the first that fits. */
const CATEGORIES: [WaitCategory, RegExp][] = [
  ['proxy-notification', /notif|\b(?:ping|wake)|armed/],
  ['explicit-hold', /wait|stand(?:ing)? by|\bhold|poll/],
  ['future-resume', /'ll\b|\bwill\b/],
  ['temporal-anchor', /\b(?:eta|min|minutes?|hours?|shortly|soon|once|until)\b/],
]

/** Finds the strongest sign that the agent waits. Only a rule gives more than `maybe_waiting`. */
export function findWait({ sentences }: ScoredProse): Wait | undefined {
  const wait =
    findKeepAlive(sentences) ?? findClearWait(sentences) ?? findScoredWait(sentences) ?? findPossibleWait(sentences)
  if (!wait) return undefined
  const words = wordsOf(sentences.slice(wait.at, wait.at + MAX_KEEP_ALIVE_SENTENCES))
  return { ...wait, etaMinutes: readEta(words.slice(0, MAX_WAIT_CHARS)) }
}

type Found = Omit<Wait, 'etaMinutes'> | undefined

function wordsOf(sentences: ScoredSentence[]): string {
  return sentences.map(({ words }) => words).join(' ')
}

function findKeepAlive(sentences: ScoredSentence[]): Found {
  if (sentences.at(-1)?.mayBeCode) return undefined
  for (let at = sentences.length - 1; at >= Math.max(0, sentences.length - MAX_KEEP_ALIVE_SENTENCES); at--) {
    const closing = sentences.slice(at)
    const words = wordsOf(closing).slice(-MAX_WAIT_CHARS)
    const match = CLOSES_ON_KEEP_ALIVE.cue?.test(words) && CLOSES_ON_KEEP_ALIVE.pattern.exec(words)
    if (!match) continue
    const sentence = { shown: closing.map(({ shown }) => shown).join(' '), words }
    const kind = fits(NAMES_A_PERSON, match[0]) ? 'maybe_waiting' : 'keep_alive'
    return { kind, id: CLOSES_ON_KEEP_ALIVE.id, category: 'explicit-hold', sentence, at }
  }
  return undefined
}

/** One of the last two sentences, and only if the scorer agrees: it knows the past tense and mere descriptions. */
function findClearWait(sentences: ScoredSentence[]): Found {
  for (let at = sentences.length - 1; at >= Math.max(0, sentences.length - 2); at--) {
    const sentence = sentences[at]
    if (sentence?.block !== 'paragraph' || sentence.mayBeCode) return undefined
    if (scoresOf(sentence).wait < CLEAR_WAIT_FROM || fits(DESCRIBES_WAITING, sentence.words)) continue
    const rule = CLEAR_WAITS.find((each) => fits(each, sentence.words.slice(-MAX_WAIT_CHARS)))
    if (!rule) continue
    const namesAPerson = sentences.some(({ place, words }) => place === 'closing' && fits(NAMES_A_PERSON, words))
    return { kind: namesAPerson ? 'maybe_waiting' : 'waiting', id: rule.id, category: rule.category, sentence, at }
  }
  return undefined
}

function findScoredWait(sentences: ScoredSentence[]): Found {
  const chars = sentences.reduce((sum, { words }) => sum + words.length, 0)
  const thresholds = chars <= MAX_SHORT_CHARS ? SHORT_WAIT_FROM : WAIT_FROM
  const at = sentences.findLastIndex(
    (each) => !each.mayBeCode && exceeds(each, thresholds, ({ wait }) => wait) && !fits(STATES_A_RESULT, each.words),
  )
  const sentence = sentences[at]
  if (!sentence || fits(DESCRIBES_WAITING, sentence.words)) return undefined
  return { kind: 'maybe_waiting', id: 'scored-wait', scored: 'wait', category: categoryOf(sentence), sentence, at }
}

function findPossibleWait(sentences: ScoredSentence[]): Found {
  for (const [at, sentence] of [...sentences.entries()].toReversed()) {
    const { block, place, mayBeCode, words } = sentence
    if (block !== 'paragraph' || place === 'body' || mayBeCode || fits(DESCRIBES_WAITING, words)) continue
    const rule = POSSIBLE_WAITS.find((each) => fits(each, words))
    if (rule) return { kind: 'maybe_waiting', id: rule.id, category: categoryOf(sentence), sentence, at }
  }
  return undefined
}

function categoryOf({ words }: ScoredSentence): WaitCategory {
  return CATEGORIES.find(([, pattern]) => pattern.test(words))?.[0] ?? 'state-marker'
}
