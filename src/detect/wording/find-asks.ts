import type { Wait } from './find-wait.js'
import { NAMES_A_PERSON } from './rules/doubts.js'
import { SAYS_WORK_IS_DONE } from './rules/offers.js'
import {
  ASKS_THE_READER,
  CLOSING_REQUESTS,
  GIVES_ANSWER,
  INVITES_TO_USE_IT,
  REQUESTS,
  SEEKS_EXPLANATION,
  WANTS_WORD_BACK,
} from './rules/requests.js'
import { fits } from './rules/rule.js'
import {
  exceeds,
  scoresOf,
  type Finding,
  type ScoredProse,
  type ScoredSentence,
  type Thresholds,
} from './scored-prose.js'
import type { Scores } from './scorer.js'

const ASK_FROM: Thresholds = { closing: 0.55, opening: 0.95, body: 0.97, closingList: 0.97, list: 1 }
/** A hold hides the whole reply, so before one every paragraph counts almost as the closing does. */
const ASK_BEFORE_A_HOLD_FROM: Thresholds = { closing: 0.65, opening: 0.75, body: 0.8, closingList: 0.97, list: 0.97 }
/** Some agents write a whole reply as a list, down to what they ask. */
const LAST_ITEM_FROM = 0.75

const ALL_REQUESTS = [...REQUESTS, ...CLOSING_REQUESTS]

/** How far from the end a closing question mark can stand, before brackets, emoji or a hint such as "(y/n)". */
const MAX_TRAILER_CHARS = 60
const ENDS_ON_QUESTION = /\?(?:[^\p{L}\p{N}]|<\/\w+>)*(?:[([（][^()[\]（）]*[)\]）][^\p{L}\p{N}]*)?$/u
const ENDS_ON_SHORT_CODE = /`[^`\s]*\?[^`\s]*`\W*$/
const HAS_QUESTION_MARK = /[^\s(|:=/-] ?!?\?[?!)）]*$/

export interface Ask extends Finding {
  sentence: ScoredSentence
}

export const asksAtAll = ({ request, offer }: Scores): number => request + offer

/** Every sentence that asks the reader for something, in order. */
export function findAsks({ sentences }: ScoredProse, wait: Wait | undefined): Ask[] {
  const thresholds = wait && wait.kind !== 'maybe_waiting' ? ASK_BEFORE_A_HOLD_FROM : ASK_FROM
  const closing = findClosingQuestion(sentences)
  const asks = sentences.flatMap((sentence, at): Ask | [] => {
    if (sentence === closing) return { id: 'closing-question', sentence }
    const mark = judgeQuestionMark(sentences, at, wait)
    if (mark) return mark === 'rhetorical' || mark === 'doubtful' ? [] : { id: mark, sentence }
    const isClosing = sentence.place === 'closing' && sentence.block === 'paragraph'
    const rule = (isClosing ? ALL_REQUESTS : REQUESTS).find((each) => fits(each, sentence.words))
    if (rule) return { id: rule.id, sentence }
    const from = sentence === sentences.at(-1) ? { ...thresholds, closingList: LAST_ITEM_FROM } : thresholds
    if (sentence.block === 'table' || !exceeds(sentence, from, asksAtAll)) return []
    if (waitsOnNobody(sentence)) return []
    const scored = scoresOf(sentence).offer > scoresOf(sentence).request ? 'offer' : 'request'
    return { id: `scored-${scored}`, scored, sentence }
  })
  const isCourtesy =
    !wait &&
    asks.some(invites) &&
    sentences.some(({ words }) => fits(SAYS_WORK_IS_DONE, words)) &&
    !sentences.some(({ place, words }) => place === 'closing' && fits(WANTS_WORD_BACK, words))
  return isCourtesy ? asks.filter((ask) => !invites(ask)) : asks
}

function invites({ scored, sentence: { words } }: Ask): boolean {
  return !!scored && fits(INVITES_TO_USE_IT, words) && !fits(WANTS_WORD_BACK, words)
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
  if (!trailer.includes('?') || ENDS_ON_SHORT_CODE.test(trailer)) return undefined
  // The pattern takes a millisecond to compile.
  if (!trailer.endsWith('?') && !ENDS_ON_QUESTION.test(trailer)) return undefined
  return last.at(-1)?.block === 'code' ? undefined : last.findLast(({ shown }) => shown.includes('?'))
}

/** A `doubtful` question may be rhetorical: it forbids a hold, but calls nobody. */
export function judgeQuestionMark(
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
  if (block === 'heading' && next) {
    const soundsLikeAnAsk = asksAtAll(scoresOf(sentence)) > 0.97 && !fits(SEEKS_EXPLANATION, words)
    if (place !== 'closing') return 'rhetorical'
    if (opensAList) return isToReader || soundsLikeAnAsk ? 'question-to-reader' : 'rhetorical'
    return isToReader && soundsLikeAnAsk ? 'doubtful' : 'rhetorical'
  }
  if (isToReader) return 'question-to-reader'
  if (fits(SEEKS_EXPLANATION, words) && (next || words.startsWith('why'))) {
    return opensAList && place === 'closing' ? 'open-question' : 'rhetorical'
  }
  return !next || (place === 'closing' && !wait) ? 'open-question' : 'doubtful'
}
