import type { Sentence } from '../text/read-sentences.js'
import { asksAtAll, judgeQuestionMark } from './find-asks.js'
import { tokensOf } from './features.js'
import type { Wait } from './find-wait.js'
import {
  DOUBTS,
  IS_ENGLISH,
  IS_OTHER_LANGUAGE,
  NAMES_A_PERSON,
  REPORTS_PROGRESS,
  SPEAKS_TO_THE_READER,
} from './rules/doubts.js'
import { fits } from './rules/rule.js'
import { scoresOf, thresholdFor, type ScoredProse, type ScoredSentence, type Thresholds } from './scored-prose.js'
import { isFamiliar } from './scorer.js'

const DOUBT_FROM: Thresholds = { closing: 0.25, opening: 0.4, body: 0.4, closingList: 0.4, list: 0.7 }
/** A sentence that says "you" is doubted at this share of the usual score. */
const DOUBT_OF_YOU = 0.2
/** Above this score a sentence tells of the agent's own wait, and "once it lands" in it is no condition on the reader. */
const OWN_WAIT_FROM = 0.6
const HINTS_AT_WAIT_FROM = 0.4
/** Up to so many words, as in "The fix is in", the scorer's reading is enough. */
const MAX_REMARK_TOKENS = 4
/** Room for a line that says what was started. */
const MAX_UNCHECKED_CHARS = 50

/** A sentence that may be a request in words that neither the rules nor the scorer are sure of. */
export function findDoubt({ sentences, skipsASign }: ScoredProse, wait: Wait): Sentence | undefined {
  if (skipsASign) return sentences[0]
  const doubted = sentences.findLast((sentence, at) => {
    const mark = judgeQuestionMark(sentences, at, wait)
    if (mark) return mark === 'doubtful'
    return (at < wait.at && isWordedLikeARequest(sentence)) || scoresLikeARequest(sentence)
  })
  return doubted ?? findUnchecked(sentences.slice(0, wait.at))
}

function tellsOfOwnWait(sentence: ScoredSentence): boolean {
  const { wait, request } = scoresOf(sentence)
  return wait > OWN_WAIT_FROM && request < 0.5
}

function isWordedLikeARequest(sentence: ScoredSentence): boolean {
  const { block, words } = sentence
  if (block !== 'paragraph') return false
  const isInUnknownLanguage = !fits(IS_ENGLISH, words) && !isFamiliar(words) && !tellsOfOwnWait(sentence)
  return isInUnknownLanguage || DOUBTS.some((rule) => fits(rule, words))
}

function scoresLikeARequest(sentence: ScoredSentence): boolean {
  const isToReader = fits(SPEAKS_TO_THE_READER, sentence.words)
  const namesAPerson = fits(NAMES_A_PERSON, sentence.words)
  if (!isToReader && tellsOfOwnWait(sentence) && !namesAPerson) return false
  if (namesAPerson && /^(?:still )?a?waiting /.test(sentence.words)) return true
  if (isToReader && sentence.place === 'closing' && !tellsOfOwnWait(sentence)) return true
  const scores = scoresOf(sentence)
  const doubt = asksAtAll(scores) + (scores.unfinished > 0.5 ? scores.unfinished : 0)
  return doubt > (isToReader ? DOUBT_OF_YOU : 1) * thresholdFor(sentence, DOUBT_FROM)
}

/** No list has every wording of a request, so prose that says nothing of the wait must be known for something else. */
function findUnchecked(before: ScoredSentence[]): Sentence | undefined {
  const last = before.at(-1)
  if (!last || before.some((each) => each.block === 'paragraph' && scoresOf(each).wait > HINTS_AT_WAIT_FROM))
    return undefined
  // The rules for doubt read only English.
  const unchecked = before.filter(({ words }) => fits(IS_OTHER_LANGUAGE, words) && !fits(IS_ENGLISH, words))
  if (unchecked.reduce((sum, { words }) => sum + words.length, 0) > MAX_UNCHECKED_CHARS) return unchecked.at(-1)
  const isAnswer = before.at(-2)?.words.endsWith('?')
  const isStatement = last.block === 'paragraph' && !isAnswer && tokensOf(last.words).length > MAX_REMARK_TOKENS
  return isStatement && !fits(REPORTS_PROGRESS, last.words) ? last : undefined
}
