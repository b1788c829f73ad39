import type { Sentence } from '../text/read-sentences.js'
import type { Wait } from './find-wait.js'
import {
  ASKS_THE_READER,
  ASKS_TO_BEGIN,
  DOUBTS,
  fits,
  GIVES_ANSWER,
  IS_ENGLISH,
  NAMES_A_PERSON,
  OFFERS_AN_EXTRA,
  ONLY_PAUSES,
  REQUESTS,
  SAYS_WORK_IS_DONE,
  SEEKS_EXPLANATION,
  SPEAKS_TO_THE_READER,
} from './rules.js'
import {
  exceeds,
  scoresOf,
  thresholdFor,
  type Finding,
  type ScoredProse,
  type ScoredSentence,
  type Thresholds,
} from './scored-prose.js'
import { isFamiliar, type Scores } from './scorer.js'

const ASK_FROM: Thresholds = { closing: 0.55, opening: 0.95, body: 0.97, closingList: 0.97, list: 1 }
/** A hold hides the whole reply, so before one every paragraph counts almost as the closing does. */
const ASK_BEFORE_A_HOLD_FROM: Thresholds = { closing: 0.65, opening: 0.75, body: 0.8, closingList: 0.97, list: 0.97 }
const DOUBT_FROM: Thresholds = { closing: 0.25, opening: 0.4, body: 0.4, closingList: 0.4, list: 0.7 }
/** A sentence that says "you" is doubted at this share of the usual score. */
const DOUBT_OF_YOU = 0.15
/** How much a question must score as an offer, and how little as a request. */
const OFFER_FROM = { afterWorkDone: 0.25, otherwise: 0.5 }
/** Above this score a sentence tells of the agent's own wait, and "once it lands" in it is no condition on the reader. */
const OWN_WAIT_FROM = 0.7
const UNFINISHED_FROM: Thresholds = { closing: 0.75, opening: 0.75, body: 0.9, closingList: 0.9, list: 0.97 }

/** How far from the end a closing question mark can stand, before brackets, emoji or a hint such as "(y/n)". */
const MAX_TRAILER_CHARS = 60
const ENDS_ON_QUESTION = /\?(?:[^\p{L}\p{N}]|<\/\w+>)*(?:[([（][^()[\]（）]*[)\]）][^\p{L}\p{N}]*)?$/u
const ENDS_ON_SHORT_CODE = /`[^`\s]*\?[^`\s]*`\W*$/
const HAS_QUESTION_MARK = /[^\s(|:=/-] ?!?\?[?!)）]*$/

interface Ask extends Finding {
  sentence: ScoredSentence
}

const asksAtAll = ({ request, offer }: Scores): number => request + offer

/** Every sentence that asks the reader for something, in order. */
export function findAsks({ sentences }: ScoredProse, wait: Wait | undefined): Ask[] {
  const thresholds = wait && wait.kind !== 'maybe_waiting' ? ASK_BEFORE_A_HOLD_FROM : ASK_FROM
  const closing = findClosingQuestion(sentences)
  return sentences.flatMap((sentence, at): Ask | [] => {
    if (sentence === closing) return { id: 'closing-question', sentence }
    const mark = judgeQuestionMark(sentences, at, wait)
    if (mark) return mark === 'rhetorical' || mark === 'doubtful' ? [] : { id: mark, sentence }
    const rule = REQUESTS.find((each) => fits(each, sentence.words))
    if (rule) return { id: rule.id, sentence }
    if (sentence.block === 'table' || !exceeds(sentence, thresholds, asksAtAll)) return []
    if (waitsOnNobody(sentence) || fits(ONLY_PAUSES, sentence.words)) return []
    const scored = scoresOf(sentence).offer > scoresOf(sentence).request ? 'offer' : 'request'
    return { id: `scored-${scored}`, scored, sentence }
  })
}

/** The scorer takes "Waiting for" before a name that it does not know for a request. Such a sentence still forbids a hold. */
function waitsOnNobody({ words }: ScoredSentence): boolean {
  return words.startsWith('waiting ') && !fits(NAMES_A_PERSON, words)
}

/** Goes by the text as shown, so that a question in quotation marks or a quote still counts. */
function findClosingQuestion(sentences: ScoredSentence[]): ScoredSentence | undefined {
  const last = sentences.slice(-3)
  const trailer = last
    .map(({ shown }) => shown.slice(-MAX_TRAILER_CHARS))
    .join(' ')
    .slice(-MAX_TRAILER_CHARS)
  if (!trailer.includes('?') || ENDS_ON_SHORT_CODE.test(trailer) || !ENDS_ON_QUESTION.test(trailer)) return undefined
  return last.at(-1)?.block === 'code' ? undefined : last.findLast(({ shown }) => shown.includes('?'))
}

/** A `doubtful` question may be rhetorical: it forbids a hold, but calls nobody. */
function judgeQuestionMark(
  sentences: ScoredSentence[],
  at: number,
  wait: Wait | undefined,
): 'question-to-reader' | 'open-question' | 'doubtful' | 'rhetorical' | undefined {
  const sentence = sentences[at]
  if (!sentence?.words.includes('?') || !HAS_QUESTION_MARK.test(sentence.words)) return undefined
  const { words, block, place } = sentence
  const next = at + 1 === wait?.at && wait.kind !== 'maybe_waiting' && block !== 'item' ? undefined : sentences[at + 1]
  const opensAList = block !== 'item' && next?.block === 'item'
  const isToReader = fits(ASKS_THE_READER, words)

  if (block === 'table' || (next && fits(GIVES_ANSWER, next.words))) return 'rhetorical'
  if (block === 'heading' && next)
    return opensAList && (isToReader || asksAtAll(scoresOf(sentence)) > 0.97) && place === 'closing'
      ? 'question-to-reader'
      : 'rhetorical'
  if (isToReader) return 'question-to-reader'
  if (fits(SEEKS_EXPLANATION, words) && (next || words.startsWith('why'))) {
    return opensAList && place === 'closing' ? 'open-question' : 'rhetorical'
  }
  return !next || (place === 'closing' && !wait) ? 'open-question' : 'doubtful'
}

/** A sentence that may be a request in words that neither the rules nor the scorer are sure of. */
export function findDoubt({ sentences, skipsASign }: ScoredProse, wait: Wait): Sentence | undefined {
  if (skipsASign) return sentences[0]
  return sentences.findLast((sentence, at) => {
    const mark = judgeQuestionMark(sentences, at, wait)
    if (mark) return mark === 'doubtful'
    const { block, words } = sentence
    const scores = scoresOf(sentence)
    if (block === 'paragraph' && at < wait.at && (isForeign(words) || DOUBTS.some((rule) => fits(rule, words))))
      return true
    const isToReader = fits(SPEAKS_TO_THE_READER, words)
    if (!isToReader && scores.wait > OWN_WAIT_FROM && scores.request < 0.5 && !fits(NAMES_A_PERSON, words)) return false
    const doubt = asksAtAll(scores) + (scores.unfinished > 0.5 ? scores.unfinished : 0)
    return doubt > (isToReader ? DOUBT_OF_YOU : 1) * thresholdFor(sentence, DOUBT_FROM)
  })
}

function isForeign(words: string): boolean {
  return !fits(IS_ENGLISH, words) && !isFamiliar(words)
}

/** Whether all that is asked is an offer: something says that the work is done or the rest optional, and nothing denies it. */
export function isMereOffer({ sentences, skipsASign }: ScoredProse, asks: Ask[]): boolean {
  const isDone = sentences.some(({ place, block, words }, at) => {
    const isProminent = at === 0 || (place !== 'body' && block === 'paragraph')
    return isProminent && !words.endsWith('?') && fits(SAYS_WORK_IS_DONE, words)
  })
  const isOffer = ({ sentence }: Ask): boolean => {
    const { block, words } = sentence
    const scores = scoresOf(sentence)
    const isExtra = fits(OFFERS_AN_EXTRA, words)
    if (block !== 'paragraph' || !(isDone || isExtra) || fits(ASKS_TO_BEGIN, words)) return false
    const least = isDone ? OFFER_FROM.afterWorkDone : OFFER_FROM.otherwise
    return scores.offer > least && scores.request < 1 - least
  }
  const isUnfinished = (each: ScoredSentence): boolean => exceeds(each, UNFINISHED_FROM, ({ unfinished }) => unfinished)
  return !skipsASign && asks.every(isOffer) && !sentences.some(isUnfinished)
}
