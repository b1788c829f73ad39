import type { Sentence } from '../text/read-sentences.js'
import type { Wait } from './find-wait.js'
import {
  ASKS_THE_READER,
  DOUBTS,
  GIVES_ANSWER,
  NAMES_A_PERSON,
  ONLY_PAUSES,
  OPENS_ON_WORK_DONE,
  REQUESTS,
  SEEKS_EXPLANATION,
  SPEAKS_TO_THE_READER,
} from './rules.js'
import { thresholdFor, type Finding, type ScoredProse, type ScoredSentence, type Thresholds } from './scored-prose.js'
import { isFamiliar } from './scorer.js'

const ASK_FROM: Thresholds = { closing: 0.55, opening: 0.95, body: 0.97, closingList: 0.97, list: 1 }
/** A hold hides the whole reply, so before one every paragraph counts almost as the closing does. */
const ASK_BEFORE_A_HOLD_FROM: Thresholds = { closing: 0.65, opening: 0.75, body: 0.8, closingList: 0.97, list: 0.97 }
const DOUBT_FROM: Thresholds = { closing: 0.25, opening: 0.4, body: 0.4, closingList: 0.4, list: 0.7 }
/** A sentence that says "you" is doubted at this share of the usual score. */
const DOUBT_OF_YOU = 0.15
const MAX_REQUEST_IN_AN_OFFER = 0.3
const MAX_REQUEST_AFTER_WORK_DONE = 0.9
const UNFINISHED_FROM: Thresholds = { closing: 0.75, opening: 0.75, body: 0.9, closingList: 0.9, list: 0.97 }

/** How far from the end a closing question mark can stand, before brackets, emoji or a hint such as "(y/n)". */
const MAX_TRAILER_CHARS = 60
const ENDS_ON_QUESTION = /\?(?:[^\p{L}\p{N}]|<\/\w+>)*(?:[([（][^()[\]（）]*[)\]）][^\p{L}\p{N}]*)?$/u
const ENDS_ON_SHORT_CODE = /`[^`\s]*\?[^`\s]*`\W*$/
const HAS_QUESTION_MARK = /[^\s(|:=/-] ?!?\?[?!)）]*$/

interface Ask extends Finding {
  sentence: ScoredSentence
}

const asksAtAll = ({ scores }: ScoredSentence): number => Math.min(1, scores.request + scores.offer)

/** Every sentence that asks the reader for something, in order. */
export function findAsks({ sentences }: ScoredProse, wait: Wait | undefined): Ask[] {
  const thresholds = wait && wait.kind !== 'maybe_waiting' ? ASK_BEFORE_A_HOLD_FROM : ASK_FROM
  const closing = findClosingQuestion(sentences)
  return sentences.flatMap((sentence, at): Ask | [] => {
    if (sentence === closing) return { id: 'closing-question', sentence }
    const mark = judgeQuestionMark(sentences, at, wait)
    if (mark) return mark === 'rhetorical' || mark === 'doubtful' ? [] : { id: mark, sentence }
    const rule = REQUESTS.find(({ pattern }) => pattern.test(sentence.words))
    if (rule) return { id: rule.id, sentence }
    if (sentence.block === 'table' || asksAtAll(sentence) <= thresholdFor(sentence, thresholds)) return []
    if (waitsOnNobody(sentence) || ONLY_PAUSES.pattern.test(sentence.words)) return []
    const scored = sentence.scores.offer > sentence.scores.request ? 'offer' : 'request'
    return { id: `scored-${scored}`, scored, sentence }
  })
}

/** The scorer takes "Waiting for" before a name that it does not know for a request. Such a sentence still forbids a hold. */
function waitsOnNobody({ words }: ScoredSentence): boolean {
  return words.startsWith('waiting ') && !NAMES_A_PERSON.pattern.test(words)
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
  const isToReader = ASKS_THE_READER.pattern.test(words)

  if (block === 'table' || (next && GIVES_ANSWER.pattern.test(next.words))) return 'rhetorical'
  if (block === 'heading' && next)
    return opensAList && (isToReader || asksAtAll(sentence) > 0.97) && place === 'closing'
      ? 'question-to-reader'
      : 'rhetorical'
  if (isToReader) return 'question-to-reader'
  if (SEEKS_EXPLANATION.pattern.test(words) && (next || words.startsWith('why'))) {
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
    const isProse = sentence.block === 'paragraph' && at < wait.at
    if (isProse && (!isFamiliar(sentence.words) || DOUBTS.some(({ pattern }) => pattern.test(sentence.words))))
      return true
    const share = SPEAKS_TO_THE_READER.pattern.test(sentence.words) ? DOUBT_OF_YOU : 1
    return asksAtAll(sentence) + sentence.scores.unfinished > share * thresholdFor(sentence, DOUBT_FROM)
  })
}

/** Whether all that is asked is an offer, and nothing says that the work is still to be done. */
export function isMereOffer({ sentences, skipsASign }: ScoredProse, asks: Ask[]): boolean {
  const isDone = OPENS_ON_WORK_DONE.pattern.test(sentences[0]?.words ?? '')
  const most = isDone ? MAX_REQUEST_AFTER_WORK_DONE : MAX_REQUEST_IN_AN_OFFER
  const isOffer = ({ sentence: { scores, block } }: Ask): boolean =>
    block === 'paragraph' && scores.offer > 1 - most && scores.request < most
  const isUnfinished = (each: ScoredSentence): boolean => each.scores.unfinished > thresholdFor(each, UNFINISHED_FROM)
  return !skipsASign && asks.every(isOffer) && !sentences.some(isUnfinished)
}
